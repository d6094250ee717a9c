-- Reading the coded lists for recommendations.parquet and Kaggle's submission, one range of customers at a time.

-- name: extent
select (select max(customer) from everybody), max(rank) from recommendations

-- name: slots
select customer, article, {{ columns | columns }}
from recommendations
where customer between {{ codes.start }} and {{ codes.stop - 1 }}

-- name: members
select customer from everybody where customer between {{ codes.start }} and {{ codes.stop - 1 }} order by customer

-- name: customer_ids
select customer_id
from customer_codes
where customer between {{ codes.start }} and {{ codes.stop - 1 }}
order by customer

-- name: article_ids
select article_id from article_codes order by article

-- name: no_previous_lists
select '' as customer_id, 1 as rank, '' as article_id where false
