-- What an event is, from its name in `plain_words`: 'purchase', 'return', 'view', 'cart', 'wish' or 'other'; 'sale' for
-- a word that means a purchase only among other events; null for any other text, such as the name of a concert.
create macro event_kind(words) as list_transform(
    [regexp_replace(words, '\b(product|item|article|event|e?commerce|page|detail|in app|to)s?\b| ', '', 'g')],
    lambda word: case
        when
            regexp_full_match(
                word,
                '(re|repeat|first|complete|make)?purchase[ds]?(completed?|success)?|buy|bought|transaction'
                || '|(placed?|completed?)order|(order|checkout)(placed|completed?)|completepayment'
                || '|kauf|gekauft|achat|achete|compra|comprado|acquisto|aankoop|gekocht|kop|køb|kjøp|zakup|nakup|购买'
            ) then 'purchase'
        when
            regexp_full_match(
                word,
                '(pre|re)?order(ed)?|sales?|sold|conversion|subscription|renewal|invoice|line|rechnung'
                || '|verkauf|bestellung|vente|commande|venta|venda|pedido|vendita|ordine|verkoop|bestelling|sprzedaz'
            ) then 'sale'
        when
            regexp_full_match(
                word,
                '(order|purchase|sales?)?(return|refund)(ed|s)?|credit(note|memo)'
                || '|retoure?|ruckgabe|gutschrift|remboursement|devolucion|devolucao|reembolso|reso|retur|zwrot'
            ) then 'return'
        when regexp_full_match(word, 'remove.*(cart|basket|bag|wishlist)|(cart|basket)remove|unlike') then 'other'
        when
            regexp_full_match(
                word,
                '(add(ed)?(to)?)?(shopping)?(cart|basket)(add(ed)?)?|add(ed)?(to)?bag|atc'
                || '|(inden)?warenkorb|(ajout(au)?)?panier|carrito|carrinho|carrello|winkelwagen|varukorg|koszyk'
            ) then 'cart'
        when
            regexp_full_match(
                word,
                '(add(ed)?(to)?)?(wish(list)?|fav|favou?rite[ds]?)(add(ed)?)?|liked?|saved?|bookmark'
                || '|merkzettel|merkliste|wunschliste|favori[st]?|favoritos?|preferiti'
            ) then 'wish'
        when
            regexp_full_match(
                word,
                '(page|product|item)?(view|click)(ed|s)?(content|item|product)?|i?pv|browse|visit|select|watch'
                || '|ansicht|angesehen|aufruf|klick|vue|clic|vista|visita|visualizacao|visualizzazione|bekeken'
            ) then 'view'
        when
            regexp_full_match(
                word,
                '(begin|start(ed)?|initiate)?checkout(start(ed)?)?|impression|search|share|rat(e|ing)|review|scroll'
                || '|view(list|cart|promotion)|sessionstart|firstvisit|login|signup'
            ) then 'other'
    end
)[1]
