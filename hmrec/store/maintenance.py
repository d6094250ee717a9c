"""Changes to a build directory that compute nothing: rollback, and removal of everything but the published build."""

from pathlib import Path

from hmrec.errors import HmrecError
from hmrec.store.layout import BUILD, MANIFEST, REPORT, find_published
from hmrec.store.manifest import RunManifest, read_manifest
from hmrec.store.output_guard import remove_output_part_files
from hmrec.store.workspace import Workspace


def select_rollback_targets(manifest: RunManifest, earlier_builds: list[Path]) -> list[Path]:
    """Return the `earlier_builds` to keep once the build `manifest` is published. Both lists are newest first.

    A full build keeps the last full build whose lists differ. A trial keeps the last two full builds, because the
    next full build may have the same lists as the first of them; if there is none, the last trial whose lists differ.
    """
    manifests = {directory: read_manifest(directory) for directory in earlier_builds}
    full_builds = [directory for directory in earlier_builds if not manifests[directory].is_trial]
    if manifest.is_trial and full_builds:
        return full_builds[:2]
    candidates = earlier_builds if manifest.is_trial else full_builds
    return [directory for directory in candidates if manifests[directory].checksum != manifest.checksum][:1]


def roll_back(output_directory: Path) -> None:
    """Publish the first rollback target of the current build, which becomes that build's first target."""
    find_published(output_directory, BUILD)
    workspace = Workspace(output_directory)
    with workspace.hold_lock():
        current, *targets = workspace.list_builds()
        if not targets:
            raise HmrecError(f"There is no earlier full build with different lists in {output_directory}.")
        target, *older_targets = targets
        file_names = [name for name, state in read_manifest(target).files.items() if state]
        file_names += [MANIFEST, REPORT] if (target / REPORT).exists() else [MANIFEST]
        workspace.check_file_names(file_names)
        workspace.publish(BUILD, target, file_names, rollback_targets=[current, *older_targets])


def clean(output_directory: Path) -> list[str]:
    """Remove everything but the published build, and return the notices. Raise HmrecError if anything remains."""
    workspace = Workspace(output_directory)
    if not workspace.home.is_dir():
        raise HmrecError(f"There is no build directory {output_directory}. Name another --out.")
    with workspace.hold_lock():
        remove_output_part_files(output_directory)
        remaining_paths = workspace.clean()
        current = workspace.get_published(BUILD)
        is_stale = current is not None and read_manifest(current).inputs_changed()
    if remaining_paths:
        raise HmrecError(
            f"Could not remove {', '.join(map(str, remaining_paths))}, which may hold erased data. "
            "Close each shell or notebook that has an earlier build open, check the permissions, and clean again."
        )
    notice = "The input has changed since the published build. To erase a customer, build and then clean."
    return [notice] if is_stale else []
