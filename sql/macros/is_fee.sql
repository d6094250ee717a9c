-- Whether a line is postage, packing, a tip, a charge, an adjustment or a till's open amount. Its name decides or,
-- without one, its id. All of the name must say so: a carriage clock is a clock.
create macro is_fee(id, name) as coalesce(
    regexp_full_match(
        coalesce(name, case when id = 'POST' then 'postage' when id >= 'A' then id end),
        format(
            '(?i)[\W_]*(({0}{3})*({1})({3}({0}|{1}|{2}))*(( to| nach| -|:| \() ?[^ ]+( [^ ]+)?( [^ ]+)?)?'
            || '|({0}{3})*({2})|(next day |uk )?carriage( {2})?|{4})({3}[\d.,]+ ?[%€$£]|[ :(]+[€$£][\d.,]+)?[\W_]*',
            -- These words may stand around a delivery or before a charge.
            '(standard|express|priority|economy|flat|rate|free|extra|additional|international|domestic|worldwide|local'
            || '|home|uk|eu|us|next|same|day|overnight|ground|tracked|first|second|1st|2nd|class|dotcom|online|and|und'
            || '|dhl|ups|usps|fedex|dpd|gls|hermes|royal mail|handling|packing|packaging|verpackung|insurance'
            || '|bank|card|credit|payment|paypal|amazon|ebay|etsy|stripe|transaction|processing|service|booking|admin'
            || '|cod|cash|on|small|order|fuel|restocking|late|customs|gift wrap(ping)?|upgrade|only|protection)',
            -- These name a delivery.
            '(postage|shipping|delivery|freight|p ?& ?p|s ?& ?h|(versand|liefer|fracht|porto)(kosten|pauschale)'
            || '|versand|lieferung|frais d(e port|e livraison|.envoi|.exp[ée]dition)|livraison'
            || '|((gastos|costes?|portes) de )?env[íi]o|frete|taxa de entrega|(spese di )?spedizione|spese di consegna'
            || '|(verzend|bezorg)kosten|verzending'
            || '|fra[kg]t|wysy[łl]ka|koszt (wysy[łl]ki|dostawy)|dostawa|doprava|po[šs]tovn[ée]|toimitus(kulut|maksu))',
            -- These name a charge.
            '(fees?|(sur)?charges?|costs?|commission)',
            '[\W_]*',
            -- These are fees only on their own.
            '(tips?|gratuity|trinkgeld|pourboire|propina|gorjeta|mancia|fooi|dricks|napiwek'
            || '|(post (&|and) )?pack(ag)?ing|handling|verpackung(skosten)?|porto( (&|und) (verpackung|versand))?'
            || '|emballage|embalaje|embalagem|imballaggio|(route )?(package|order) protection|pfand'
            || '|\pL*geb[üu]hr(en)?|\pL*zuschlag|frais (bancaires|de \pL+)|comisi[óo]n( bancaria)?'
            || '|\pL*avgift|\pL+ commission'
            || '|manual|((manual|price|stock|balance)[ _])?adjust(ments?)?|(adjust )?bad debt|rounding|korrektur|ajuste'
            || '|(custom|open|manual|keypad) (amount|price|sale|item|charge|entry)|quick sale|manual transaction'
            || '|misc(ellaneous)?( item)?|(benutzerdefinierter|individueller|freier) betrag'
            || '|(montant|import[eo]|monto|valor) (libre|libero|avulso|personn?ali[sz]+([ée]|ado|ato))'
            || '|(aangepast|vrij) bedrag|(eget|valfritt|egendefinert) bel[oø]p+'
            || '|taxa de servi[çc]o|(carrier )?bag charge'
            || '|discount|rabatt|remise|descuento|desconto|sconto|korting|(sales )?tax|vat|mwst|tva)'
        )
    ),
    false
)
