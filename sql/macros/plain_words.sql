-- Text as lower-case words without accents, one space apart: addToCart and ADD_TO_CART are 'add to cart'.
create macro plain_words(text) as trim(regexp_replace(
    strip_accents(lower(regexp_replace(text, '(\p{Ll})(\p{Lu})', '\1 \2', 'g'))), '[^\pL\d]+', ' ', 'g'
))
