"""A build: bring the lists up to date, audit them, write the files, publish."""

import time
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from msgspec.structs import replace

from hmrec import schema, store
from hmrec.engine.cache import compute_code_digest, compute_digest
from hmrec.engine.error_translation import translate_errors
from hmrec.engine.files import get_file_state, write_json
from hmrec.engine.selectors import select_models
from hmrec.inputs.inference.pinning import check_same_reading
from hmrec.pipeline.checks import list_user_models
from hmrec.pipeline.list_build import ListBuild
from hmrec.pipeline.manifests import create_selection_manifest
from hmrec.pipeline.publication import create_selection_database
from hmrec.pipeline.run import Run
from hmrec.store.layout import (
    BUILD,
    DATABASES,
    MAIN_CATALOG,
    MANIFEST,
    PLAN,
    SELECTION,
    format_attach,
    get_file_name,
)
from hmrec.store.maintenance import select_rollback_targets
from hmrec.store.manifest import Row, RunManifest, write_manifest


def build(run: Run, selectors: Sequence[str] = ()) -> str:
    """Build and publish, and return the target: BUILD, or SELECTION if `selectors` stop short of the lists."""
    start_time, runner = time.perf_counter(), run.runner
    main = ListBuild(run, None)
    selected = select_models(
        main.shape, selectors, [*main.shape.list_ancestors([schema.LISTS]), *list_user_models(main.shape)]
    )
    if selected and schema.LISTS not in selected:
        _build_selection(run, selected, {selector.strip("+") for selector in selectors})
        return SELECTION

    if published := main.previous:
        check_same_reading(
            run.graphs.input_spec, run.settings, published.settings, published.columns, published.reading
        )
    list_builds = [main, *(ListBuild(run, name) for name in run.settings.lists)]
    file_names = [main.database_name, *(name for list_build in list_builds for name in list_build.writers)]
    run.workspace.check_file_names([*file_names, MANIFEST])
    runner.start(main.shape, [name for name in schema.LOG_TABLES if main.shape.get_model(name).part == schema.STAGING])
    cutoff = run.resolve_cutoff()
    for list_build in list_builds:
        runner.session.begin_stage(f"making the lists {list_build.name or ''}".strip())
        list_build.compute(cutoff)

    runner.session.begin_stage("checking and publishing")
    identity = _compute_identity(list_builds, file_names)
    for list_build in list_builds:
        list_build.audit()
    directory = _find_unchanged_build(run, main.previous, identity, file_names)
    manifests = {build.name: build.create_manifest(unchanged=directory is not None) for build in list_builds}
    if directory is None:
        directory = run.workspace.create_directory()
        _write_lists(run, list_builds, directory)

    with translate_errors("publishing"):
        common_fields = {
            "identity": identity,
            "checksum": compute_digest(sorted((name or "", manifest.checksum) for name, manifest in manifests.items())),
            "files": _read_file_states(directory, file_names),
            "named_lists": {name: _summarize_list(manifest) for name, manifest in manifests.items() if name},
            "seconds": round(time.perf_counter() - start_time, 2),
        }
        for list_build in reversed(list_builds):
            manifest = replace(manifests[list_build.name], **common_fields)
            write_json(directory / get_file_name(PLAN, list_build.name), list_build.plan)
            write_manifest(manifest, directory, get_file_name(MANIFEST, list_build.name))
        earlier_builds = [path for path in run.workspace.list_builds() if path != directory]
        rollback_targets = select_rollback_targets(manifest, earlier_builds)
        run.workspace.publish(BUILD, directory, [*file_names, MANIFEST], rollback_targets)
        run.workspace.prune_cache(f"build-{run.settings.recipe}")
    return BUILD


def _compute_identity(list_builds: list[ListBuild], file_names: list[str]) -> str:
    """Return a digest that is equal for two builds that would write the same files."""
    return compute_digest(
        compute_code_digest(Path(store.__file__).parent),
        compute_code_digest(Path(__file__).parent),
        version("pyarrow"),
        [(list_build.database.identity, list_build.plan) for list_build in list_builds],
        file_names,
    )


def _find_unchanged_build(run: Run, previous: RunManifest | None, identity: str, file_names: list[str]) -> Path | None:
    """Return the published directory if it has `identity` and none of its files was modified, such as in a shell."""
    directory = run.workspace.get_published(BUILD)
    if (
        directory
        and previous
        and (previous.identity, previous.files) == (identity, _read_file_states(directory, file_names))
    ):
        return directory
    return None


def _write_lists(run: Run, list_builds: list[ListBuild], directory: Path) -> None:
    """Write the main database first: that of a named list stores only the tables that differ from it."""
    main, *named_lists = list_builds
    main.write(directory)
    if named_lists:
        with run.runner.session.connection.cursor() as cursor:
            with translate_errors(main.database_name):
                cursor.execute(format_attach(MAIN_CATALOG, directory / main.database_name))
            for list_build in named_lists:
                list_build.write(directory, main.database.tables)
            cursor.execute(f"detach {MAIN_CATALOG}")


def _summarize_list(manifest: RunManifest) -> Row:
    return {"recipe": manifest.recipe, "k": manifest.settings.k, **manifest.lists}


def _build_selection(run: Run, names: list[str], explicit_names: set[str]) -> None:
    file_name = DATABASES[SELECTION]
    run.workspace.check_file_names([file_name])
    graph = run.graphs.create_graph(run.settings, run.resolve_cutoff())
    # Of the nodes on the way to the lists, some have rows only in a training period.
    training_only = set(graph.list_ancestors([schema.LISTS])) - set(
        graph.list_ancestors([schema.LISTS], training=False)
    )
    names = [name for name in names if name in explicit_names or not (name in training_only and graph.is_sharded(name))]
    names = [name for name in names if graph.get_model(name).path]
    directory = run.workspace.create_directory()
    database = create_selection_database(run.runner, graph, [*schema.LOG_TABLES, *names])
    database.write(run.runner.session, directory / file_name)
    write_manifest(replace(create_selection_manifest(run, graph), selected=names), directory)
    run.workspace.publish(SELECTION, directory, [file_name])
    run.workspace.prune_cache(SELECTION)


def _read_file_states(directory: Path, file_names: list[str]) -> dict[str, list[int] | None]:
    return {name: get_file_state(directory / name) for name in [*file_names, f"{DATABASES[BUILD]}.wal"]}
