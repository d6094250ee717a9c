-- A customer's id as it is stored: without a spreadsheet's apostrophe, and an e-mail address in lower case.
create macro folded_id(id) as
case when contains(id, '@') then lower(without_apostrophe(id)) else without_apostrophe(id) end
