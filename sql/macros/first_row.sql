-- An aggregate: the time and line of the earliest row, or null if every `time` is null. One packed integer is
-- compared twice as fast as a struct.
create macro first_row(row_time, row_line) as list_transform(
    [min(epoch_us(row_time)::hugeint * 1099511627776 + row_line)],
    lambda packed: case
        when packed is not null then {
            'time': make_timestamp(((packed - (packed & 1099511627775)) // 1099511627776)::bigint),
            'line': (packed & 1099511627775)::bigint
        }
    end
)[1]
