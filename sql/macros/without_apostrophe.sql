-- An id without the apostrophe that keeps a spreadsheet from reading it as a number or a formula.
create macro without_apostrophe(text) as
if(prefix(text, ''''), regexp_replace(text, '^''( *[-=+@\t\r]|\d[^\s'']*$)', '\1'), text)
