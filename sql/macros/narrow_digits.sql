-- Full-width digits and marks as ASCII.
create macro narrow_digits(text) as case
    when strlen(text) = length(text) then text
    else translate(text, '０１２３４５６７８９．，', '0123456789.,')
end
