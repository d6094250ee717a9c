"""Generates products and their colour variants, with launch dates, demand and prices."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from hmrec.demo import dimensions
from hmrec.demo.arrays import Floats, Ints, apportion_total, compute_offsets, sample_columns
from hmrec.demo.assortment import COLOURS, FABRICS, GARMENTS, NAMES, STYLES

SCALE_EXPONENT = 0.65  # a smaller shop has fewer articles, but not in proportion
BASICS_SHARE = 0.04  # of products: these sell for years
PRICE_DIVISOR = 590  # Kaggle's prices are shelf prices over this

_SEASONALITY = np.array([garment.seasonality for garment in GARMENTS])


@dataclass(frozen=True)
class Catalogue:
    """One entry per article. The articles of a product are contiguous, and so are the products of a style."""

    table: pa.Table
    product: Ints
    launch: Ints
    lifetime: Floats  # the days in which sales fall to about a third
    appeal: Floats
    seasonality: Floats
    shelf_price: Floats
    product_offsets: Ints
    style_offsets: Ints
    partner: Ints  # per product: the one that it is bought with

    def compute_demand(self, day: int) -> Floats:
        """Return each article's relative demand on `day`, which is 0 before its launch and after its withdrawal."""
        age = np.maximum(day + 1 - self.launch, 0)
        lifetimes = age / self.lifetime
        ramp_up = age / (age + 3)
        decay = np.where(lifetimes < 8.5, (1 + lifetimes / 3) ** -4, 0)
        return np.asarray(self.appeal * ramp_up * decay * np.exp(self.seasonality * dimensions.compute_season(day)))

    def compute_prices(self, article: Ints, day: int) -> Floats:
        """Return the prices on `day`. Ageing articles are marked down twice, and all articles on a sale day."""
        lifetimes = (day - self.launch[article]) / self.lifetime[article]
        factor = np.select([lifetimes > 5, lifetimes > 2.5], [0.5, 0.7], 1.0) * (
            0.8 if day in dimensions.SALE_DAYS else 1
        )
        return np.asarray((np.ceil(self.shelf_price[article] * factor) - 0.01) / PRICE_DIVISOR)


def generate_catalogue(rng: np.random.Generator, scale: float) -> Catalogue:
    products = round(dimensions.PRODUCTS * scale**SCALE_EXPONENT)
    articles = round(dimensions.ARTICLES * scale**SCALE_EXPONENT)
    style_sizes = apportion_total(products, np.array([department.share for department, _ in STYLES]))
    style = np.repeat(np.arange(len(STYLES)), style_sizes)

    is_basic = rng.random(products) < BASICS_SHARE
    launch = rng.integers(np.where(is_basic, -500, -70), dimensions.DAYS)
    launch_order = np.lexsort((launch, style))
    is_basic, launch = is_basic[launch_order], launch[launch_order]
    garment = _sample_garments(rng, style, launch)
    lifetime = np.where(is_basic, 300, 24) * rng.lognormal(0, 0.4, products)
    appeal = _sample_appeal(rng, products, 1.7)
    shelf_price = np.array([kind.price for kind in GARMENTS])[garment] * rng.lognormal(-0.33, 0.3, products)

    extra_colours = rng.gamma(0.6, 1, products) * np.where(is_basic, 3, 1)
    colours = 1 + apportion_total(articles - products, extra_colours)
    product = np.repeat(np.arange(products), colours)
    product_offsets = compute_offsets(colours)
    variant = np.arange(articles) - product_offsets[product]
    is_delayed = (variant > 0) & (rng.random(articles) < 0.4)
    delay = is_delayed * rng.random(articles) * np.minimum(2 * lifetime, dimensions.DAYS - launch)[product]

    return Catalogue(
        table=_build_table(rng, style, garment, launch, product, variant),
        product=product,
        launch=launch[product] + delay.astype(np.int64),
        lifetime=lifetime[product],
        appeal=appeal[product] * _sample_appeal(rng, articles, 1.25),
        seasonality=_SEASONALITY[garment][product],
        shelf_price=shelf_price[product],
        product_offsets=product_offsets,
        style_offsets=product_offsets[compute_offsets(style_sizes)],
        partner=np.minimum(np.arange(products) ^ 1, products - 1),  # its neighbour in style and launch
    )


def _sample_appeal(rng: np.random.Generator, count: int, sigma: float) -> Floats:
    """Sample a log-normal with a compressed upper tail, so that no single article dominates the sales."""
    deviation = rng.standard_normal(count)
    return np.exp(sigma * np.where(deviation > 1, 1 + 0.3 * (deviation - 1), deviation))


def _sample_garments(rng: np.random.Generator, style: Ints, launch: Ints) -> Ints:
    """Sample one of its department's garments for each product, weighted by the season after `launch`."""
    stocked = np.array([[kind.name in department.garments for kind in GARMENTS] for department, _ in STYLES])
    in_season = np.exp(np.outer(dimensions.compute_season(launch + 30), _SEASONALITY))
    return sample_columns(rng, stocked[style] * in_season, np.arange(len(style)))


def _build_table(
    rng: np.random.Generator, style: Ints, garment: Ints, launch: Ints, product: Ints, variant: Ints
) -> pa.Table:
    """Return the rows of articles.csv. As at H&M, later products have higher codes."""
    count = len(style)
    code = 108_775 + np.argsort(np.argsort(launch, kind="stable")) * (850_000 // count)
    first_colour = rng.geometric(0.25, count) - 1
    departments, looks = zip(*(STYLES[index] for index in style), strict=True)
    garments = [GARMENTS[index] for index in garment]
    titles = [
        f"{look.adjectives[adjective_index % len(look.adjectives)]} {kind.name.lower()}"
        for look, kind, adjective_index in zip(looks, garments, rng.integers(1 << 16, size=count), strict=True)
    ]
    names, fabrics = rng.choice(NAMES, count), rng.choice(FABRICS, count)
    products = pa.table(
        {
            "product_code": [f"{number:07}" for number in code],
            "prod_name": [f"{name} {title}" for name, title in zip(names, titles, strict=True)],
            "product_type_name": [kind.name for kind in garments],
            "product_group_name": [kind.group for kind in garments],
            "department_name": [department.name for department in departments],
            "index_group_name": [department.index_group for department in departments],
            "section_name": [f"{department.index_group} {department.name}" for department in departments],
            "garment_group_name": [kind.group.removeprefix("Garment ") for kind in garments],
            "detail_desc": [
                f"{title.capitalize()} in {fabric}." for title, fabric in zip(titles, fabrics, strict=True)
            ],
        }
    )
    ids = [f"{number:010}" for number in code[product] * 1000 + variant + 1]
    colour = np.array(COLOURS)[(first_colour[product] + variant) % len(COLOURS)]
    return products.take(product).add_column(0, "article_id", [ids]).add_column(5, "colour_group_name", [colour])
