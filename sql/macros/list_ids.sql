-- The article ids in a cell that holds a whole list: JSON of ids or of slots, a printed list, or ids and spaces.
create macro list_ids(text) as case
    when text not like '[%]' then list_filter(string_split(replace(text, ',', ' '), ' '), lambda id: id != '')
    when not json_valid(text) then regexp_extract_all(text, '[^\s,"''\[\]]+')
    when prefix(text, '[{') then text ->> '$[*].article_id'
    else text ->> '$[*]'
end
