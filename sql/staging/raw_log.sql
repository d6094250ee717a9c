-- The log's rows as the files have them, under fixed names. A column that the shop lacks is null. A time, quantity
-- or price is in its `_value` column if the file has types, and else in its `_text` column.
-- kind: view
-- column file: the file's position among the log's files, from 0
-- column file_line: the line in that file, where the row's position does not give it
-- column description: the catalogue's roles, if there is no catalogue file
-- column overflow: the fields past the header's last
-- column skipped: why the shop system does not count the row as a purchase
{{ input.log }}
