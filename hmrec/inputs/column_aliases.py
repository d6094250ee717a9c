"""The names that shops give to their columns, in the main European languages.

Names are written as `headers.normalize_name` leaves them: in lower case, without spaces, accents or punctuation.
"""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Tier:
    """Names that fit a role equally well."""

    names: frozenset[str]
    pairs: tuple[tuple[frozenset[str], frozenset[str]], ...]
    """A word of each set makes a name too, in either order: `product_id`, `id_produto`, `numéro de client`."""


def split_words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def make_tier(names: str = "", *pairs: tuple[str, str]) -> Tier:
    return Tier(split_words(names), tuple((split_words(first), split_words(second)) for first, second in pairs))


def _make_tiers(names: str) -> tuple[Tier, ...]:
    return tuple(map(make_tier, names.split()))


LINKS = ("", "s", "n", "en", "d", "de", "do", "da", "di", "du", "del", "dela", "dell", "della", "der", "des", "of")
"""What may stand between the two words of a pair."""

_ID = (
    "id no nr n number num code key ref uuid nummer numero nro codigo cod codice identifiant identificador "
    "reference referencia kod numer cislo tunnus"
)
_BUYERS = (
    "customer user client household member buyer shopper kunde kaufer acheteur cliente comprador acquirente klant "
    "koper kund klient klienta zakaznik zakaznika asiakas nutzer benutzer utilisateur usuario utente gebruiker"
)
_GOODS = (
    "article item product artikel produkt produit articulo producto produto artigo articolo prodotto vara vare "
    "produktu towar towaru zbozi tuote"
)
_ORDERS = (
    "order bestellung bestell auftrag commande pedido orden ordine encomenda bestelling bestel ordre zamowienie "
    "zamowienia objednavka objednavky tilaus siparis"
)
_INVOICES = "invoice rechnung beleg facture factura fattura fatura factuur faktura faktury"
_SALES = (
    "purchase transaction trans tran txn sale kauf verkauf transaktion achat vente compra venta venda transaccion "
    "transacao acquisto vendita transazione aankoop verkoop kop zakupu sprzedazy transakcji"
)
_DATE = "date datetime timestamp datum fecha data dato paiva paivamaara"
_CLOCK = "time uhrzeit zeit heure hora ora tijd tid godzina cas aika"
_NAME = "name title naam nom libelle nombre nome namn navn nazwa nazev nimi titel titre titulo titolo"
_DESCRIPTION = (
    "description bezeichnung beschreibung designation descripcion descricao descrizione omschrijving beskrivning "
    "benamning beskrivelse opis popis"
)
_EMAIL = "email mail emailaddress emailadresse emailadres courriel correo correoelectronico epost"
_QUANTITY = (
    "qty menge anzahl stuckzahl antal antall aantal quantite qte cantidad unidades quantita qta quantidade qtd qtde "
    "ilosc mnozstvi pocet maara"
)
_PRICE = "price preis prix precio preco prezzo valor pris prijs cena hinta"
_CATEGORY = "category kategorie categorie categoria kategori kategoria"
_CANCELLED = "cancelled canceled cancel cancellation voided void storno storniert annulee annulation cancelada anulada"
_REFUNDED = (
    "returned refunded return refund retour retoure retourniert retournee remboursee devuelta devolvida devolucion "
    "devolucao resa reso retur geretourneerd"
)
_STATUS = "status statut etat estado stato situacao stan stav tila zustand durumu"

LINE_TOTALS = (
    "linetotal rowtotal lineamount itemtotal salesvalue productnetrevenue itemrevenue totalprice netsales "
    "revenue sales salesamount gesamtpreis umsatz prixtotal preciototal precototal prezzototale totaalprijs"
)
LINE_TYPES = ("linetype", "lineitemtype", "orderitemtype", "orderlinetype", "positionstyp")
"""Columns that tell the lines of goods from those of shipping, tax and other fees."""
ARTICLE_NAMES = make_tier("lineitemname", (_GOODS, _NAME))
DESCRIPTIONS = make_tier(_DESCRIPTION, (_GOODS, _DESCRIPTION))
BARE_GOODS = split_words(_GOODS)
BARE_NAMES = ("name", "naam", "nom", "nombre", "nome", "namn", "navn", "nimi")
BARE_STATUS = make_tier(_STATUS)
_PERSON = make_tier("customeruniqueid uniquecustomerid")
"""The lasting id of a customer who has another id in each order."""

NAMES: dict[str, tuple[Tier, ...]] = {
    "customer": (
        _PERSON,
        make_tier("kdnr", (f"{_BUYERS} cust visitor consumer reviewer", _ID)),
        make_tier("", ("account card loyalty contact debitor partner", _ID)),
        make_tier(f"{_BUYERS} uid"),
        make_tier(_EMAIL, (_BUYERS, _EMAIL)),
        make_tier("", ("billing contact shipping", _EMAIL)),
        make_tier("userpseudoid buyeruserid buyerusername usernamebuyer", (_BUYERS, _NAME)),
    ),
    "article": (
        make_tier("sku asin", (f"{_GOODS} prod art movie book stock sku", _ID), (f"{_GOODS} lineitem variant", "sku")),
        make_tier("variantid productvariantid listingid ean gtin upc isbn barcode parentasin"),
        make_tier(_GOODS),
        ARTICLE_NAMES,
    ),
    "time": (
        make_tier("tdat"),
        make_tier(
            "orderedat ordercreatedat purchasedat orderpurchasetimestamp soldat placedat",
            (f"{_ORDERS} {_INVOICES} {_SALES}", f"{_DATE} {_CLOCK}"),
        ),
        make_tier(
            "createdat datecreated createddate created eventtime eventtimestamp timestamp datetime date time datum "
            "fecha dato zeitstempel zeitpunkt fechahora datahora dataora dateheure paivamaara"
        ),
        make_tier("eventdate paidat datepaid dateadd dateadded data day ts dt"),
    ),
    "quantity": (
        *_make_tiers("quantity quantityrefund"),
        make_tier(
            f"{_QUANTITY} netquantity units unitssold",
            (f"quantity {_QUANTITY}", f"{_GOODS} {_ORDERS} lineitem ordered purchased sold vendida vendue"),
        ),
        *_make_tiers("quantityshipped shippedquantity"),
    ),
    "price": (
        make_tier("price"),
        make_tier(
            f"{_PRICE} priceeach priceperunit itemcost",
            (_PRICE, f"{_GOODS} lineitem unit einzel stuck unitaire unitario stuk eenheid enhet styck jednostkowa"),
        ),
        make_tier("", (_PRICE, f"{_SALES} selling")),
        *_make_tiers(LINE_TOTALS),
    ),
    "order": (
        make_tier("orderid"),
        *(make_tier("", (nouns, _ID)) for nouns in (_ORDERS, _INVOICES)),
        make_tier(_INVOICES),
        *(make_tier("", (nouns, _ID)) for nouns in ("basket receipt bon", f"{_SALES} ecommercetransaction")),
        make_tier(_ORDERS),
    ),
    "channel": _make_tiers("saleschannelid channel saleschannel channelid kanal vertriebskanal canal canale kanaal"),
    "name": (
        *_make_tiers("prodname productname articlename itemname lineitemname producttitle title movietitle"),
        ARTICLE_NAMES,
        make_tier(_NAME),
        make_tier(_GOODS),
        make_tier(_DESCRIPTION),
        make_tier("", (_GOODS, _DESCRIPTION)),
    ),
    "product": _make_tiers(
        "productcode parentsku styleid stylecode itemgroupid handle urlhandle productid producttmplid product"
    ),
    "category": (
        *_make_tiers(
            "producttypename departmentname sectionname producttype subcategory productsubcategory categoryl3 "
            "categoryl2 categoryl1 category categoryname productcategory productcategoryname itemcategory "
            "categories categorycode categoryid genres genre aisle productgroupname department"
        ),
        make_tier("unterkategorie souscategorie subcategoria sottocategoria subcategorie"),
        make_tier(f"{_CATEGORY} warengruppe artikelgruppe famille familia", (_CATEGORY, _GOODS)),
    ),
    "image": _make_tiers(
        "image imagepath imagefile imageurl imagesrc imagelink thumbnail picture photo bild imagen imagem immagine"
    ),
    "launch": (
        make_tier("launch launchedat releasedat", ("launch launched release released", _DATE)),
        make_tier(
            "availablefrom onsalefrom erscheinungsdatum verkaufsstart", ("available lancement lanzamiento", _DATE)
        ),
    ),
    "age": _make_tiers("age customerage ageband agegroup agerange agedesc alter edad idade eta leeftijd alder wiek"),
    "segment": _make_tiers("segment customersegment customergroup customertype kundengruppe segmento"),
    "status": (
        make_tier("", (_ORDERS, f"{_STATUS} state")),
        make_tier("financialstatus poststatus orderstatusid statusid currentstate"),
        BARE_STATUS,
        make_tier("", (f"{_INVOICES} {_SALES} item line payment zahlung paiement pago pagamento betaal", _STATUS)),
    ),
    "event": (
        make_tier("", ("behavior behaviour interaction", "type")),
        make_tier("eventtype eventname actiontype"),
        make_tier("event action behavior behaviour interaction ereignis aktion evento evenement accion acao azione"),
    ),
    # These have no role that users name. They only qualify a line.
    "person": (_PERSON,),
    "customer_substitute": _make_tiers(
        "customerphone buyerphonenumber phone billingphone telefon telephone telefono billingname"
    ),
    "clock": (make_tier(_CLOCK, (f"{_ORDERS} {_SALES}", _CLOCK)),),
    "bought_mark": (make_tier("purchased ispurchase ispurchased bought isbought gekauft"),),
    "cancelled_mark": (
        make_tier("storniert storno annule cancelado annullato", (_CANCELLED, f"is at on flag {_DATE}")),
        make_tier("cancelled canceled voided void"),
        make_tier("deleted deletedat isdeleted fivetrandeleted istest testorder"),
    ),
    "test_mark": (make_tier("test testmode istestorder"),),
    "valid_mark": (make_tier("valid isvalid validorder gultig valide valido"),),
    "refunded_amount": (make_tier("", (_REFUNDED, "amount total value betrag montant importe")),),
    "refunded_mark": (make_tier("returned refunded retourniert", (_REFUNDED, f"is flag at on {_DATE}")),),
    "cancelled_quantity": (make_tier("", (_CANCELLED, f"quantity units {_QUANTITY}")),),
    "refunded_quantity": (make_tier("skuquantityofreturn", (_REFUNDED, f"quantity units {_QUANTITY}")),),
    "line": (make_tier("", ("orderitem orderline orderdetail lineitem line", "id")),),
    "store": (
        make_tier(
            "store shop branch till register location filiale magasin tienda loja negozio winkel butik",
            ("store shop branch till register location", f"{_ID} name"),
        ),
    ),
    "stock": (
        make_tier("instock isinstock availability stockstatus auflager verfugbarkeit disponibilite disponibilidad"),
        make_tier("available verfugbar disponible disponibile disponivel", ("available", "qty quantity stock units")),
        make_tier(
            "stock inventory onhand left bestand lagerbestand existencias estoque giacenza voorraad lagersaldo",
            ("stock instock inventory variantinventory onhand", "qty quantity level count units"),
        ),
        make_tier(f"quantity {_QUANTITY} lager"),
    ),
}
STANDARD = {"customer": "customerid", "article": "articleid", "time": "tdat", "order": "orderid"}
ROW_IDS = ("id", "entityid")
OTHER_NAMES = split_words("id entityid prediction recommendations rank score")
"""Further names by which a header is distinguished from other rows."""
OTHER_SUBJECTS = re.compile(
    "customer|kunde|client|user|member|account|subscri|loyal|card|product|stock|mail|sms|newsletter|marketing|sync"
    "|review|coupon|ticket|last|previous"
)
"""A column so named holds the status of something other than the order."""
ID_NAME = re.compile("^id|(id|sku|code|key|ref|asin|ean|gtin|upc|isbn)$")
COUNT_NAME = re.compile("(num|number|no|nr|n)of|(numero|nombre)d[ei](?!l)")
SERVED_NAME = re.compile(f"{ID_NAME.pattern}|customer|client|guest|partner|patient|loyalty|phone")
"""A column so named may hold the customers whom a cashier serves."""
OPERATOR_NAME = re.compile("user|uid|account|nutzer|utilisateur|usuario|utente|gebruiker|mail")
"""A column so named may hold the cashier or the seller, and not the customer."""
LOOSE_NAMES = {
    "customer": re.compile("(customer|buyer|client|shopper)(id|no|number|key|code)$|e?mail(address)?$"),
    "article": re.compile(
        "^(?!.*(parent|order|line|cart|inventory))"
        "(sku|.*sku$|.*(product|article|item)(id|no|number|key|code|ref)$|.*(product|item)desc)"
    ),
    "time": re.compile("date|datum|fecha|time|edat$|edon$"),
}
"""Names that resemble an alias. They count only if no alias fits, and only one column passes."""

# The names of files and sheets.
CATALOGUE_NAME = re.compile(
    "article|artikel|articulo|articoli|artigo|product[oe]?|produ[kc]te?|produit|produto|prodotti|catalog|katalog|item"
    "|movie|sku|assortment|sortiment"
)
CUSTOMERS_NAME = re.compile("customer|kunden?|user|client[ei]?|klant(en)?|household|member|demographic")
LINES_NAME = re.compile("line|item|detail|position")
VARIANT_NAME = re.compile("varia(nt|tion)")
DETAIL_NAME = re.compile("categor|type|group|brand|image|photo|review|tag|option|attribute|supplier|address|role|note")
"""The ids of a table so named are not those of articles or customers, even in product_categories."""
STATUS_TABLE_NAME = re.compile("(oc_|ps_)?(orders?_?(status(es)?|state)|status(es)?)(_lang)?")
ORDERS_NAME = re.compile(
    "|".join([*f"{_ORDERS} {_INVOICES}".split(), "ordini|sale|purchase|transaction|receipt|posts"])
)
NOT_PURCHASES = re.compile(
    r"(?<![a-z])(return|retour(en?)?|refund|devoluc(ion|iones|ao|oes)|view(ed)?|click|brows(e|ing)|review|wishlist|cart"
    r"|abandoned|tag)s?(?![a-z])"
)
SECONDARY_NAME = re.compile("rating|favou?rite|saved|shipment|forecast|quot(e|ation)|movement|request")
"""A table so named is the log only if no other can be."""
OTHER_RECORDS = re.compile(f"{NOT_PURCHASES.pattern}|payment|shipment|history|note|address|meta|coupon|tax")
"""Tables that refer to orders, and are not the orders."""
