create macro doubled(value) as 2 * value
