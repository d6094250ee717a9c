-- Whether the id column of a catalogue or customers file holds a repeated header or a footer.
create macro is_note(id, header) as
id = header or (strlen(id) < 40 and regexp_full_match(id, '(?i)(grand |sub)?totals?:?|summe|gesamt|```'))
