-- A written time as its `local` part and the `zone` after it, if any. "p.m." becomes pm, and "Sept" Sep.
create macro time_parts(text) as regexp_extract(
    regexp_replace(
        regexp_replace(text, '(?i)([ap])\. ?(m)\.|(sep)t\b', '\1\2\3', 'g'),
        '(:\d\d(?:[.,]\d+)?(?:\s*[AaPp][Mm])?)\s*(Z|(?:UTC|GMT)?[+-]\d\d?(?::?\d\d)?|[A-Z]{3,4}|\w+/[\w/]+)$', '\1|\2'
    ),
    '^([^|]*)\|?(.*)$', ['local', 'zone']
)
