-- Whether a text looks like 2024-03-01 or 2024-03-01 13:30:00.
create macro is_iso_time(text) as text like '____-__-__' or text like '____-__-_____:__:__'
