-- WooCommerce's table wc_order_product_lookup. Customer 0 is a guest, and product 0 one that was deleted.
select * replace (nullif(customer_id, '0') as customer_id, nullif(article_id, '0') as article_id)
from ({{ lines }})
