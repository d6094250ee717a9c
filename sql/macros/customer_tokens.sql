-- A customer's attributes as tokens of the two-tower model: their age in bands of three years, and their segment.
create macro customer_tokens(age, segment) as [hash('age', floor(if(age > 70, 70, age) / 3)), hash('segment', segment)]
