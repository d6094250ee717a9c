-- What an order's status means, from its `plain_words`: 'cancelled', 'failed', 'unfinished', 'returned' or 'counted';
-- 'customer' for a word that is more often said of a customer; null for any other text.
create macro status_kind(words) as case
    when regexp_matches(words, '^returning( customer)?$') then 'customer'
    when regexp_matches(words, '(cancell?|return|refund)able') then null
    when
        regexp_matches(
            words,
            '\b(partial|partly|teil|partiel|parcial|parzial|gedeeltelijk|delvis|czesciow|(not?|non|nicht|kein) '
            || '(cancel|return|refund|storn|annul))|(cancel|return|refund)\w* (request|denied|rejected|declined|failed)'
        ) then 'counted'
    when
        regexp_matches(
            words,
            '\b(cancel|void|abandon|trash|deleted|unavailable|fraud|storn|abgebrochen|annul|anul|geannuleerd|avbrut'
            || '|avbest|makuler|kanseller|zrusen|peru(ttu|utettu)|iptal|отмен)'
        ) then 'cancelled'
    when
        regexp_matches(
            words,
            '\b(fail|expire|declined|denied|rejected|payment error|fehlgeschlagen|abgelaufen|abgelehnt|echou|echec'
            || '|refuse|fallid|fallit|falh|caducad|expirad|rechazad|recusad|scadut|rifiutat|mislukt|verlopen'
            || '|misslyck|mislyk|nieudan)'
        ) then 'failed'
    when
        regexp_matches(
            words,
            '\b(draft|incomplete|^cart$|quote|wc pending|(pending|awaiting) payment|payment pending'
            || '|entwurf|zahlung ausstehend'
            || '|brouillon|attente (de )?paiement|borrador|pendiente de pago|rascunho|pagamento pendente|bozza'
            || '|attesa di pagamento|concept|wacht\w* op betaling|utkast|szkic)'
        ) then 'unfinished'
    when
        regexp_matches(
            words,
            '\b(refund|return|charge ?back|(ruck|zuruck)?erstatt|retour|zuruckge|rembours|reembols|devuelt|devol'
            || '|estornad|rimborsat|reso\b|restituit|terugbetaald|geretourneerd|aterbetal|retur|zwro|vracen)'
        ) then 'returned'
    when
        regexp_matches(
            words,
            '\b(complete|done\b|paid|shipped|delivered|fulfil|processing|confirmed|approved|invoiced|success|dispatched'
            || '|abgeschlossen|bezahlt|versand|versendet|geliefert|fertig|termine|paye|livre|expedie|valide'
            || '|completa|pagad|pago\b|pagat|enviad|entreg|concluid|aprovad|spedit|consegnat|voltooid|afgerond|betaald'
            || '|verzonden|geleverd|slutford|betal|lever[ae]|skickad|zrealizowan|zakonczon|dokoncen|vyrizen|valmis)'
        ) then 'counted'
    when
        regexp_matches(words, '\b((in)?a[ck]ti[fv]|attivo|ativo|churned|lapsed|dormant|member|vip|gold|silver|trial)')
        then 'customer'
end
