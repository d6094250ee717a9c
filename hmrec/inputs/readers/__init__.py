"""Readers that turn a file, sheet, data frame or database table into a `Table`."""
