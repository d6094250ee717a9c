"""The synthetic shop's garments, departments and names. A style is one look within one department."""

from typing import NamedTuple


class Garment(NamedTuple):
    name: str
    group: str
    price: int
    seasonality: float  # above 0 sells in summer, below 0 in winter


class Department(NamedTuple):
    name: str
    index_group: str
    share: float
    age: int  # of its typical customer
    garments: tuple[str, ...]


class Look(NamedTuple):
    name: str
    age_offset: int  # years, relative to the department's typical customer
    adjectives: tuple[str, ...]


UPPER, LOWER, FULL = "Garment Upper body", "Garment Lower body", "Garment Full body"

GARMENTS = (
    Garment("T-shirt", UPPER, 10, 0.5),
    Garment("Vest top", UPPER, 8, 0.9),
    Garment("Blouse", UPPER, 20, 0.2),
    Garment("Shirt", UPPER, 20, 0.0),
    Garment("Sweater", UPPER, 25, -1.0),
    Garment("Cardigan", UPPER, 25, -0.7),
    Garment("Hoodie", UPPER, 22, -0.4),
    Garment("Blazer", UPPER, 40, -0.2),
    Garment("Jacket", UPPER, 45, -0.8),
    Garment("Coat", UPPER, 70, -1.5),
    Garment("Trousers", LOWER, 25, -0.1),
    Garment("Jeans", LOWER, 30, -0.1),
    Garment("Leggings", LOWER, 15, -0.2),
    Garment("Shorts", LOWER, 15, 1.4),
    Garment("Skirt", LOWER, 20, 0.4),
    Garment("Dress", FULL, 30, 0.6),
    Garment("Jumpsuit", FULL, 30, 0.5),
    Garment("Bikini top", "Swimwear", 15, 1.3),
    Garment("Bikini bottom", "Swimwear", 10, 1.3),
    Garment("Bra", "Underwear", 15, 0.0),
    Garment("Briefs", "Underwear", 9, 0.0),
    Garment("Pyjamas", "Nightwear", 20, -0.5),
    Garment("Socks", "Socks & Tights", 6, -0.3),
    Garment("Sandals", "Shoes", 20, 1.5),
    Garment("Boots", "Shoes", 40, -1.3),
    Garment("Sneakers", "Shoes", 28, 0.1),
    Garment("Bag", "Accessories", 20, 0.0),
    Garment("Scarf", "Accessories", 13, -1.3),
)

DEPARTMENTS = (
    Department("Everyday", "Ladieswear", 0.15, 38, ("T-shirt", "Vest top", "Sweater", "Jeans", "Cardigan")),
    Department("Tailoring", "Ladieswear", 0.11, 50, ("Blouse", "Blazer", "Trousers", "Skirt", "Coat")),
    Department("Occasion", "Ladieswear", 0.10, 36, ("Dress", "Jumpsuit", "Skirt", "Blouse")),
    Department("Weekend", "Ladieswear", 0.10, 54, ("Sweater", "Cardigan", "Shirt", "Trousers", "Shorts")),
    Department("Lingerie", "Ladieswear", 0.12, 30, ("Bra", "Briefs", "Pyjamas", "Bikini top", "Bikini bottom")),
    Department("Accessories", "Ladieswear", 0.07, 40, ("Bag", "Scarf", "Sandals", "Boots", "Sneakers")),
    Department("Young Trend", "Divided", 0.12, 21, ("Vest top", "Dress", "Skirt", "Hoodie", "Jacket")),
    Department("Young Denim", "Divided", 0.08, 23, ("Jeans", "Shorts", "Jacket", "T-shirt")),
    Department("Training", "Sport", 0.05, 30, ("Leggings", "Bra", "Vest top", "Shorts", "Hoodie")),
    Department("Men", "Menswear", 0.06, 36, ("Shirt", "T-shirt", "Trousers", "Sweater", "Socks")),
    Department("Kids", "Baby/Children", 0.04, 37, ("T-shirt", "Leggings", "Pyjamas", "Socks", "Jacket")),
)

LOOKS = (
    Look("Classic", 8, ("tailored", "pleated", "pinstripe", "fine", "smooth", "slim")),
    Look("Street", -8, ("oversized", "cropped", "washed", "printed", "boxy", "ribbed")),
    Look("Romantic", 0, ("floral", "lace", "ruffled", "embroidered", "satin", "dotted")),
)

STYLES = tuple((department, look) for department in DEPARTMENTS for look in LOOKS)

# In descending order of frequency.
COLOURS = (
    "Black", "White", "Dark Blue", "Beige", "Grey", "Light Blue", "Light Pink", "Khaki", "Off White", "Red",
    "Dark Green", "Yellow", "Brown", "Dark Red", "Orange", "Turquoise", "Purple", "Light Green",
)  # fmt: skip

NAMES = (
    "Ada", "Alba", "Alva", "Amber", "Aspen", "Billie", "Birch", "Bruno", "Cleo", "Coral", "Dalia", "Dune",
    "Eden", "Elsa", "Fern", "Finn", "Freja", "Greta", "Hazel", "Hugo", "Ines", "Iris", "Ivy", "Jade", "Juno",
    "Kai", "Lark", "Lena", "Luna", "Maja", "Milo", "Nico", "Nora", "Olive", "Otto", "Pia", "Quinn", "Remy",
    "Rio", "Saga", "Siri", "Sol", "Tess", "Tove", "Uma", "Vera", "Wren", "Yara", "Zoe",
)  # fmt: skip

FABRICS = ("soft cotton", "a linen blend", "woven viscose", "recycled polyester", "a wool blend", "twill")
