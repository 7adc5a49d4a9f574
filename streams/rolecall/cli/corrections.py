"""`rolecall corrections`: writes an archive's corrections as a sheet of labels."""

from rolecall.archive import Archive
from rolecall.cli.archive_options import ArchiveFile
from rolecall.output import emit


def corrections(archive_file: ArchiveFile) -> None:
    """Write the corrections kept in an archive as CSV, for the --labels of train and replay."""
    with Archive(archive_file) as archive:
        emit(archive.corrections_as_csv())
