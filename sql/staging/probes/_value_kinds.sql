-- What some values would mean as an event, in a column such as `is_purchase`, and as a status. `labels`
-- has the same values, but a status code's label in its place.
select
    value,
    event_kind(words) as event,
    case when is_set(value) then 'purchase' end as marked_event,
    status_kind(label_words) as status
from (
    select
        unnest({{ values }}) as value,
        unnest({{ labels }}) as label,
        plain_words(value) as words,
        plain_words(label) as label_words
)
