-- The article ids of a list that are in stock, in file order.
select id
from ({{ rows }})
where not is_note(id, '') and ({{ not has_stock }} or in_stock(stock))
