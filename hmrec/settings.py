"""Every setting, its type and its default. The text under each one is its documentation."""

from datetime import date
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

MAX_K = 1000

Count = Annotated[int, Meta(ge=1, le=10**9)]
Days = Annotated[int, Meta(ge=1, le=36_500)]
Dimensions = Annotated[int, Meta(ge=1, le=10_000)]
Amount = Annotated[float, Meta(ge=0, le=1000)]
Share = Annotated[float, Meta(ge=0, le=1)]


class Popular(Struct, frozen=True):
    days: Days = 15
    """Sales up to this age count toward popularity."""


class Repurchase(Struct, frozen=True):
    windows: tuple[Days, ...] = (7, 15, 23, 31)
    """The greatest age in each window."""


class ItemCf(Struct, frozen=True):
    days: Days = 77
    """Purchases up to this age are used."""
    min_count: Count = 10
    """An article needs this many of them to get a vector."""
    last_n: Count = 5
    """How many of a customer's latest purchases make their list."""
    dimensions: Dimensions = 128
    """The length of a vector."""
    init_scale: Amount = 0.1
    """The standard deviation of the random start."""
    epochs: Count = 20
    """Passes over the purchases."""
    rate: Amount = 0.025
    """The learning rate."""
    regularization: Amount = 0.02
    """How strongly each step shrinks the vectors (lambda)."""


class Product2Vec(Struct, frozen=True):
    last_n: Annotated[int, Meta(ge=1, le=10_000)] = 50
    """How many of a customer's latest purchases make their sentence and their vector."""
    min_length: Count = 2
    """Shorter sentences are not trained on."""
    min_count: Count = 10
    """An article needs this many occurrences in sentences to get a vector."""
    dimensions: Dimensions = 128
    """The length of a vector."""
    window: Count = 3
    """How far apart two purchases may be and still be each other's context."""
    epochs: Count = 15
    """Passes over the sentences."""
    algorithm: Literal["skipgram", "cbow"] = "skipgram"
    """Predict the context from the article, or the article from its context."""
    negatives: Count = 5
    """Negative samples per pair."""
    hierarchical_softmax: bool = False
    """Use hierarchical softmax in place of negative sampling."""
    downsample: Share = 0.0
    """Thin out articles above this share of all purchases. Off, because it starves a small catalogue."""
    workers: Annotated[int, Meta(ge=1, le=1024)] | None = None
    """Training threads. Only 1 is repeatable. By default it follows `repeatable_up_to`."""
    repeatable_up_to: Count = 5_000_000
    """Up to this many purchases in sentences, training takes one thread; above it, all."""
    strategy: Literal["weighted_mean", "mean", "recent"] = "weighted_mean"
    """How a customer's vector is made from those of their purchases."""
    exclude_history: bool = False
    """Leave those purchases out of the customer's list."""


class Ranker(Struct, frozen=True):
    periods: Annotated[int, Meta(ge=1, le=104)] | None = None
    """How many periods before the cut-off to train on. By default more, the fewer buyers a period has."""
    recent_days: Days | None = None
    """The window that says what sells now. By default 7 days, or longer where sales are few."""
    memory_days: Days | None = None
    """The window that the articles' features are counted from. By default a year, or less in a large shop."""
    breadth: Annotated[float, Meta(ge=0.1, le=20)] | None = None
    """A factor on how many articles each candidate source proposes. By default 1, or less in a large shop."""
    lapsed_days: Days = 180
    """Where `breadth` is under 1, the window of a customer's own features. One with no purchase in it is not ranked."""
    effort: Annotated[float, Meta(ge=0.01, le=100)] = 1.0
    """A factor on the training budget: samples, buyers, rows and trees. Above 1, it widens the candidates too."""
    negatives: Count = 8
    """Candidates not bought that are trained on, for each one bought."""
    trees: Count = 100
    """The most boosted trees to grow, times `effort`. With few purchases to learn from, there are fewer."""
    depth: Annotated[int, Meta(ge=1, le=16)] | None = None
    """The depth of a tree. By default 5 to 7, by the number of purchases to learn from."""
    rate: Share = 0.15
    """The learning rate."""
    min_hits: Count = 150
    """With fewer bought candidates to train on, the lists come from `own_purchases`."""
    skip: tuple[str, ...] = ()
    """Candidate sources and feature groups to leave out."""


class Promotion(Struct, frozen=True):
    where: str = ""
    """A SQL condition that the promoted articles meet. It may name `customer.COLUMN`."""
    count: Annotated[int, Meta(ge=0, le=MAX_K)] | None = None
    """The fewest slots of a list that go to them. By default 1, or as many as `ranks` has."""
    ranks: tuple[Annotated[int, Meta(ge=1, le=MAX_K)], ...] = ()
    """The ranks that they take. By default they are ranked by score."""

    @property
    def slot_count(self) -> int:
        return max(len(self.ranks), 1) if self.count is None else self.count


class Rules(Struct, frozen=True):
    allow: str | None = None
    """A file of article ids. Only these are recommended."""
    deny: str | None = None
    """A file of article ids. These are never recommended."""
    where: str | None = None
    """A SQL condition on the catalogue that an article must meet. It may name `customer.COLUMN`."""
    within_bought: str | None = None
    """A catalogue column. Only articles with a value that the customer has bought from are recommended."""
    exclude_bought: bool | Days = False
    """Leave out what the customer has bought: ever (true), or within this many days."""
    max_per: dict[str, Count] = field(default_factory=dict)
    """The most articles in one list that may share a value of a catalogue column."""
    max_repeats: Annotated[int, Meta(ge=0, le=MAX_K)] | None = None
    """The most slots of a list that may hold something that the customer has bought."""
    bought_by: str | None = None
    """The catalogue column, such as `product`, by which `exclude_bought` and `max_repeats` judge."""
    exclude_returned: bool = True
    """Leave out what the customer sent back in full, unless they bought it again."""
    exclude_sent: tuple[str, ...] = ()
    """Earlier exports: files, globs or directories. A customer is not offered again what these sent them."""
    promote: dict[str, Promotion] = field(default_factory=dict)
    """A promotion: its `where` condition, and its `count` of slots (by default 1) or their `ranks`."""
    boost: str | None = None
    """A SQL expression on the catalogue, such as `margin`: a factor on each article's score."""
    refill: bool = True
    """Fill up short lists with best sellers. If false, a customer to whom the recipe offers nothing gets no list."""

    @property
    def caps(self) -> list[int]:
        """The most articles in a list for each column of `max_per`, and then for repeats."""
        return [*self.max_per.values(), *filter(None, [self.max_repeats])]


class Audits(Struct, frozen=True):
    max_shrink: Share = 0.2
    """The share of its purchases, or customers' purchases, that the log may lose between builds. 1 allows any loss."""
    max_age_days: Annotated[int, Meta(ge=0, le=36_500)] | None = None
    """The most days that the log's last purchase may lie before today."""


class Input(Struct, frozen=True):
    """Where the input is, and what cannot be inferred from the files."""

    source: tuple[str, ...] = ()
    """The purchase log: files, globs, directories, a `postgresql://` database or an `s3://` directory."""
    query: str | None = None
    """The log as a `select`, which the source's database runs, or for files DuckDB."""
    articles: str | None = None
    """The catalogue's file or table. By default it is looked for in a source directory."""
    customers: str | None = None
    """The customers' file or table. By default it is looked for in a source directory."""
    columns: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """The column of each role, where the header is ambiguous. Only `category` takes several."""
    tables: dict[str, str] = field(default_factory=dict)
    """The source's table for `log`, `orders`, `articles` or `customers`, by name. Empty for none."""
    joins: dict[str, str] = field(default_factory=dict)
    """The column of the `orders`, `articles` or `customers` table that has the log's ids."""
    sample: Annotated[float, Meta(gt=0, le=1)] = 1.0
    """The share of customers to keep, each with their whole history."""
    timezone: str | None = None
    """The zone whose days count, for times that carry an offset. By default a day is taken as written."""
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    """How to read a date such as 01/02/20, where the whole column is ambiguous."""
    decimal_mark: Literal[".", ","] | None = None
    """How to read a number such as 1,234, where the whole column is ambiguous."""
    encoding: str | None = None
    """The encoding of text files that are not UTF-8, such as cp1252. By default it is detected."""
    table: str | None = None
    """The log's table in a database, or its sheet in a workbook, where several could be the log."""
    purchase_events: tuple[str, ...] = ()
    """The values of the `event` column that are purchases. By default words such as purchase or buy."""
    purchase_statuses: tuple[str, ...] = ()
    """The values of the `status` column that count. By default all but cancelled, failed, refunded and the like."""
    fees: tuple[str, ...] = ()
    """The ids of further articles that are fees, such as postage, and so no purchases."""
    not_fees: tuple[str, ...] = ()
    """The ids of articles that look like fees and are goods, or `*` for all of them."""
    max_unreadable: Share = 0.01
    """The share of the log's rows that may be unreadable before the build stops."""


class Settings(Input, frozen=True):
    out: str = "build"
    """The build directory."""
    models: str = "sql"
    """The directory of your own SQL models."""
    recipe: str = "ranker"
    """The model whose scores make the lists."""
    k: Annotated[int, Meta(ge=1, le=MAX_K)] = 12
    """The length of a list."""
    cutoff: date | None = None
    """The first day that the model may not see. By default the day after the last purchase."""
    horizon: Days = 7
    """How many days to predict."""
    seed: Annotated[int, Meta(ge=0, le=2**31 - 1)] = 0
    """The seed of all training."""
    threads: Annotated[int, Meta(ge=1, le=1024)] | None = None
    """How many cores to use. By default all, or as many as a container allows."""
    memory_limit: str | None = None
    """The memory of the whole process. By default 4GB, or 80 % of a smaller machine or container."""
    shards: Annotated[int, Meta(ge=1, le=2000)] | None = None
    """How many groups customers are scored in. By default as many as the memory limit calls for."""
    scheduler: str | None = None
    """The address of a Dask scheduler that runs the shards."""
    vars: dict[str, bool | int | float | str] = field(default_factory=dict)
    """Values for your own models, which read them as `{{ vars.NAME }}`."""
    popular: Popular = Popular()
    repurchase: Repurchase = Repurchase()
    itemcf: ItemCf = ItemCf()
    product2vec: Product2Vec = Product2Vec()
    ranker: Ranker = Ranker()
    rules: Rules = Rules()
    lists: dict[str, dict[str, Any]] = field(default_factory=dict)
    """A [further list](builds.md#named-lists), published with the main one. It may set `recipe`, `k` and `rules`."""
    audits: Audits = Audits()

    @property
    def list_depth(self) -> int:
        """How many articles a recipe should offer each customer: caps and boosts need more than k to choose from."""
        return self.k * 4 if self.rules.caps or self.rules.boost else self.k

    @property
    def list_breadth(self) -> float:
        """The factor on the ranker's candidates, whose limits are for 12 slots and have some to spare."""
        return max(self.k / 12 * (1.5 if self.rules.caps else 1), 1)
