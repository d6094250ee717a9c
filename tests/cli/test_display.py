from hmrec.display import TextTable, format_html, format_json, format_text


def test_long_value_is_truncated_in_tables_but_not_in_json():
    table = TextTable(["model"], [["x" * 5000]])
    for output in (format_text([table]), format_html([table])):
        assert "x" * 400 + "... (5,000 characters)" in output and len(output) < 1500
    assert format_json(table.to_records()) == '[{"model": "' + "x" * 5000 + '"}]'


def test_html_escapes_title_header_and_values():
    output = format_html([TextTable(["<a>"], [["<b>"]], "<i>"), "<u>"])
    assert all(f"&lt;{tag}&gt;" in output and f"<{tag}>" not in output for tag in "abiu")
