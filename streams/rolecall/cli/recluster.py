"""`rolecall recluster`: revises roles by clustering the speakers of many shows."""

from typing import Annotated

import typer

from rolecall.cli.live_options import with_live_settings
from rolecall.cli.options import FormatOption, GenreOption, InputFormat, Language, ModelFolder, OptionalFiles, option
from rolecall.live.settings import LiveSettings
from rolecall.output import Format, Output, tell
from rolecall_models.clustering.settings import ClusterSettings, Combination, FeatureSet, FirstStage

_FEATURES_HELP = "The features to cluster. [default: struct&lex, or signature for shows without soundbites]"


@with_live_settings
def recluster(
    settings: LiveSettings,
    files: OptionalFiles = None,
    output_format: FormatOption = Format.TABLE,
    revise_all: Annotated[
        bool, option("revise-all", "In Redis, also revise shows that were not labelled by clustering.")
    ] = False,
    features: Annotated[FeatureSet | None, option("features", _FEATURES_HELP)] = None,
    first_stage: Annotated[FirstStage, option("first-stage", "How each of 50 runs clusters.")] = FirstStage.SPECTRAL,
    combine: Annotated[
        Combination, option("combine", "How the runs become one: partition selection, assignment or SVD.")
    ] = Combination.PARTITION_SELECTION,
    clusters: Annotated[
        int | None, option("clusters", "Clusters in each run. [default: one a role]", min=3, max=12)
    ] = None,
    seed: Annotated[int, option("seed", "The seed of the runs' random starts.", min=0)] = 0,
    genre: GenreOption = None,
    language: Language = None,
    model: ModelFolder = None,
    input_format: InputFormat = None,
) -> None:
    """Find roles with no labels, by clustering the speakers of many shows.

    Given files, it prints their labels. Given none, it clusters the closed shows in Redis, and the workers publish
    their revised labels.
    """
    import asyncio

    from rolecall.cli.notices import announce_compiling
    from rolecall.engine import Engine
    from rolecall.recluster import recluster_live, recluster_replayed
    from rolecall.replaying import run_files
    from rolecall.replaying.job_runner import ReplaySettings
    from rolecall.replaying.jobs import folders_among, list_inputs

    method = ClusterSettings(features, first_stage, combine, clusters, seed)
    if not files:
        sent = asyncio.run(recluster_live(settings, method, tell, revise_all))
        tell(f"shows sent to the workers for revision: {sent:,}")
        return
    announce_compiling()
    engine, output = Engine(model, genre=genre, language=language, send_shifts=False), Output(output_format)
    batches = run_files(list_inputs(files), ReplaySettings(engine, input_format, folders=folders_among(files)))
    for results in recluster_replayed(batches, method, tell):
        output.write(results)
    output.finish()
    if output.rejections:
        raise typer.Exit(1)
