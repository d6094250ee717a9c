-- Text without the spaces around it, or null if nothing is left. The first test spares clean values the trimming.
create macro trimmed(text) as case
    when text between '!' and '~' and not (suffix(text, ' ') or suffix(text, chr(9)) or suffix(text, chr(160)))
        then text
    else nullif(trim(trim(trim(text), chr(9))), '')
end
