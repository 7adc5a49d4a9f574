"""`rolecall train`: fits a model folder to an archive."""

import shutil
from pathlib import Path
from typing import Annotated

import typer

from rolecall.cli.options import Files, GenreOption, InputFormat, LabelFiles, Language, NewsFiles, option
from rolecall.errors import RolecallError
from rolecall.output import tell


def train(
    files: Files,
    out: Annotated[Path, option("out", "The model folder to write.")],
    labels: LabelFiles = None,
    genre: GenreOption = None,
    language: Language = None,
    news: NewsFiles = None,
    topics: Annotated[int, option("topics", "The number of topics in a mixture.", min=2, max=200)] = 16,
    window: Annotated[int, option("window", "Utterances in a topic window.", min=1, max=15)] = 5,
    least_tokens: Annotated[int, option("least-tokens", "Shorter utterances are left out of windows.", min=1)] = 5,
    smoothing: Annotated[
        float, option("smoothing", "Utterances over which mixtures are smoothed.", min=0.1, max=3)
    ] = 3.0,
    margin: Annotated[float, option("margin", "The margin detector's least lead of one topic.", min=0, max=1)] = 0.02,
    least_length: Annotated[
        int, option("least-length", "The margin detector's shortest segment, in utterances.", min=3, max=16)
    ] = 8,
    detector: Annotated[
        str | None, option("detector", "The method for topic shifts. [default: the best that the labels allow]")
    ] = None,
    labeller: Annotated[str | None, option("labeller", "The method for speakers. [default: likewise]")] = None,
    folds: Annotated[int, option("folds", "Folds of cross-validation, or 0 for none.", min=0)] = 5,
    seed: Annotated[int, option("seed", "The same seed and input give the same model.", min=0, max=2**31)] = 0,
    name: Annotated[str | None, option("name", "The name that results give. [default: the folder's]")] = None,
    from_scratch: Annotated[bool, option("from-scratch", "Take no word or classifier from the base model.")] = False,
    keep_labeller: Annotated[
        bool, option("keep-labeller", "With no labels, keep the bundled labeller instead of clustering roles.")
    ] = False,
    base: Annotated[Path | None, option("base", "The model folder to start from instead of the bundled one.")] = None,
    only: Annotated[
        list[str] | None,
        option("only", "Fit this part alone, and copy the base's others. May be repeated.", metavar="PART"),
    ] = None,
    overwrite: Annotated[bool, option("overwrite", "Replace the model that is in the folder.")] = False,
    input_format: InputFormat = None,
) -> None:
    """Fit a model to transcripts, with or without labels."""
    chosen = {part: method for part, method in (("shifts", detector), ("speakers", labeller)) if method}
    _check_names(only or [], chosen)
    if out.exists() and any(out.iterdir()) and not (overwrite and (out / "model.json").exists()):
        raise RolecallError(f"{out} is not empty: choose another folder or, if it holds a model, add --overwrite")
    out.mkdir(parents=True, exist_ok=True)

    from rolecall.cli.notices import Complaints, announce_compiling
    from rolecall.engine import Engine
    from rolecall.training import read_examples
    from rolecall.training.evaluation import is_scored, summarise, tally_all
    from rolecall.training.news import read_news
    from rolecall.training.scores import score_table
    from rolecall.training.validation import cross_validate
    from rolecall_models.model import BUNDLED
    from rolecall_models.parts import ModelError
    from rolecall_models.topics.mixtures import TopicSettings
    from rolecall_models.training.recipe import Recipe, fit_classifiers, fit_without_labels

    announce_compiling()
    start, complaints = Engine(base).model, Complaints()
    examples = read_examples(
        files, labels or (), model=start, language=language, genre=genre, input_format=input_format, warn=complaints
    )
    labelled = [example for example in examples if is_scored(example)]
    tell(f"read {len(examples):,} conversations, {len(labelled):,} of them labelled")
    recipe = Recipe(
        name or out.resolve().name,
        start,
        TopicSettings(topics, window, least_tokens, smoothing, margin, least_length),
        [read_news(path, start.lexicon, language) for path in news or ()],
        seed,
        from_scratch,
        only or (),
        ["clusters"] if keep_labeller else [],
        chosen,
    )
    try:
        unlabelled = fit_without_labels(examples, recipe, tell)
        model = fit_classifiers(examples, unlabelled, recipe, tell)
        if only:
            _copy_model(base or BUNDLED, out)
        model.save(out, only or ())
        tell(f"wrote {out}: use it with --model")
        scores = cross_validate(examples, unlabelled, recipe, folds, tell)
    except ModelError as error:
        raise RolecallError(str(error)) from None
    if model.labeller == "clusters" and all(start.knows(example.language) for example in examples):
        tell("in this language the bundled labeller is usually more accurate than clusters: --keep-labeller keeps it")
    if scores:
        print(
            score_table(
                scores, "Yours, cross-validated", ("Base" if base else "Bundled", summarise(tally_all(start, labelled)))
            )
        )
    elif folds and labelled:
        tell("with labels for two or more groups, this would also say whether the model beats the bundled one")
    if complaints.made:
        raise typer.Exit(1)


def _check_names(only: list[str], chosen: dict[str, str]) -> None:
    from rolecall_models.registry import PARTS

    for part in only:
        if part not in PARTS:
            raise RolecallError(f"a model has no part {part!r}: it has {', '.join(PARTS)}")
    for part, method in chosen.items():
        methods, kind, _ = PARTS[part]
        if method not in methods:
            raise RolecallError(f"there is no {kind} {method!r}: use {', '.join(methods)}")
        if only and part not in only:
            raise RolecallError(f"--{kind} changes the part {part}, so it needs --only {part} too")


def _copy_model(source: Path, target: Path) -> None:
    if not source.samefile(target):
        for path in [source / "model.json", *source.glob("*.npz")]:
            shutil.copyfile(path, target / path.name)
