-- Some id in the file of rules.deny is an article of the log or the catalogue. Otherwise the rule would do nothing.
with denied as (
    select
        given_id,
        article
    from {{ ref('rule_articles') }}
    where setting = 'rules.deny'
),

uncoded_matches as (  -- A fee has no code, and neither has an article that was only in cancelled orders.
    select count(*) as row_count
    from {{ ref('hashed_lines') }} as lines
    semi join denied on lines.article_id = denied.given_id
    where lines.reason is not null and {{ rules.deny is not none }}
)

select
    format(
        'none of the {:,} ids in {} is an article of this shop, such as ''{}'', so rules.deny would remove nothing. '
        || 'Write the ids as the log''s column ''{}'' has them, or unset rules.deny.',
        count(*), {{ rules.deny }}::varchar, min(given_id), {{ input.columns.article }}
    ) as problem
from denied
having count(*) > 0 and count(article) = 0 and (select uncoded_matches.row_count from uncoded_matches) = 0
