-- The bytes of a binary column as text: decoded if they are UTF-8, and else in hexadecimal.
create macro binary_as_text(bytes) as coalesce(try(decode(bytes)), lower(hex(bytes)))
