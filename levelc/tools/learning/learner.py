"""`levelc learn`: writes a grammar, and tries it before it hands it over."""

from __future__ import annotations

import os
import textwrap
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from statistics import median_low

import numpy as np

from levelc.base import files, limits
from levelc.base.errors import InputError, Source, Unsatisfied
from levelc.compile import compiler
from levelc.compile.pipeline import Pipeline, Progress
from levelc.expand.operations import SIGNATURES
from levelc.language import values as v
from levelc.language.checked_grammar import CheckedGrammar
from levelc.language.loader import load
from levelc.language.program import Program
from levelc.model.level import Level
from levelc.model.selection import AIR, SOLID
from levelc.sources.maps.advice import quoted
from levelc.tools.learning import rules
from levelc.tools.learning.own_art import learnt_tileset, missing_images
from levelc.tools.learning.rooms import room_of_structures
from levelc.tools.learning.samples import EMPTY, SUPPORT, Alphabet, Read, Sample, read_all
from levelc.tools.learning.scenes import most_copied, row_of_scenes
from levelc.tools.learning.structures import Design, Namer, drawn
from levelc.tools.tool_jobs import Learnt

_TRIAL_SEEDS = ("1", "2", "3")
_MOST_TRIAL_DRAFTS = 30  # For all of those. With more, some seeds would run out of drafts.
_LEFT_OUT = "The squares are too small to hold the paths, so new levels have no"
_SLACKS = (15, 50)
_SCROLLS_FROM = 3  # Times as wide as it is high.
Designer = Callable[[Sequence[Sample], Alphabet, Namer], Design | None]


def _program(text: str, path: Path, seed: str, size: tuple[int, int, int] | None = None) -> Program:
    grammar = load(Source(path.name, text, path.resolve()), SIGNATURES)
    return Program(CheckedGrammar(grammar, SIGNATURES), {}, seed, size)


def _scrolls(level: Level) -> bool:
    is_long = level.size[0] >= _SCROLLS_FROM * level.size[1]
    return is_long and level.setting.movement.side_view and len(level.spawns) < 2


def _is_one_room(level: Level) -> bool:
    """A map that is neither this nor one that scrolls goes with either kind."""
    return level.size[0] <= 2 * level.size[1] or len(level.spawns) > 1


def _refuse_mixture(read: Sequence[Read]) -> None:
    first, hint = read[0], "learn a grammar from each kind"
    for other in read[1:]:
        if other.level.setting.movement != first.level.setting.movement:
            message = f"{first.name} and {other.name} have different movement"
            raise InputError(message, hints=[hint, "or lend both one grammar, with --as GRAMMAR"])
    long = [each for each in read if _scrolls(each.level)]
    short = [each for each in read if _is_one_room(each.level)]
    if long and short:
        sizes = ("{}x{}".format(*each[0].level.size) for each in (long, short))
        message = "{} is a level that scrolls ({}), and {} is one room ({})"
        raise InputError(
            message.format(long[0].name, next(sizes), short[0].name, next(sizes)), hints=[hint]
        )


def _use(lender: str, source: Source, path: Path) -> str:
    assert source.path
    if files.is_bundled_source(source):
        if path.with_name(source.path.name).is_file():
            raise InputError(
                f"{path.with_name(source.path.name)} would hide the bundled `{lender}`"
            )
        return f"use {source.path.stem}"
    if not source.path.is_relative_to(folder := path.resolve().parent):
        message = f"{path} couldn't use {lender}, as a grammar reads only its own folder"
        raise InputError(message, hints=[f"write it beside {lender}"])
    return f"use {quoted(source.path.relative_to(folder).with_suffix('').as_posix())}"


def _woven(size: int, every: str) -> Designer:
    """For samples that have no separate structures."""

    def design(samples: Sequence[Sample], alphabet: Alphabet, name: Namer) -> Design:
        kinds = sorted({entity.kind for sample in samples for entity in sample.level.entities})
        lines = [
            f"// The samples are all of a piece, so each {size}x{size} square is one of theirs."
        ]
        placed = [kind for kind in kinds if kind not in alphabet.setting.device_kinds]
        lines += [f"// {_LEFT_OUT} `{kind}`." for kind in kinds if kind not in placed]
        return Design([f"wang overlapping ({every}, size = {size})"], lines, [], placed)

    return design


class _Learner:
    def __init__(
        self, names: Sequence[str], lender: str | None, given: Mapping[str, str], path: Path
    ) -> None:
        if given and lender is None:
            raise InputError("-D sets a lender's parameters", hints=["add --as GRAMMAR"])
        read, self.path = read_all(names, lender, given), path
        _refuse_mixture(read)
        first = read[0].level
        self.beside = path.with_name(f"{path.stem}_samples.lg")
        library = lender or ("top_down" if first.setting.top_down else "platformer")
        checked = compiler.open_grammar(library)
        has_level = "level" in checked.grammar.single
        self.lender = Program(checked, given, "1", None if has_level else first.size)
        if self.lender.setting.movement != first.setting.movement and lender is None:
            hint = "lend the grammar that it was made with, with --as GRAMMAR"
            raise InputError(f"{read[0].name} has movement of its own", hints=[hint])
        self.taken = [*checked.grammar.names, *checked.grammar.rules, *checked.mentioned]
        self.list_name = Namer(self.taken)("samples")
        self.alphabet = Alphabet(self.lender.setting, read)
        self.samples = [self.alphabet.sample(each) for each in read]
        self.head = [_use(library, checked.grammar.source, path)]
        self.head += (self._parameter(name) for name in given if name not in ("width", "height"))
        self.scrolls = 2 * sum(_scrolls(each.level) for each in read) >= len(read)
        self.notes = [
            *dict.fromkeys(w for each in read for w in each.level.warnings),
            *self.alphabet.notes,
        ]
        is_lent = any(line.kind != "place" for _, line in checked.grammar.lines)
        self.requirements = [*(rules.switched_off(self.lender) if is_lent else self._usual())]
        if lender is None and not self.requirements:
            self.notes.append("if these maps are seen from above, add --as handmade_top_down")
        self.failures = Counter[str]()  # How many samples fail each of the lender's lines.
        if lender:
            self._note_failures()

    def _parameter(self, name: str) -> str:
        value, default = self.lender.names.lookup(name), self.lender.grammar.names[name].fields
        is_text = isinstance(value, str) and default["value"].kind != "name"
        return f"param {name} = {quoted(value) if is_text else v.show(value)}"

    def _usual(self) -> Iterator[str]:
        levels, met = [sample.level for sample in self.samples], False
        for group in rules.USUAL:
            for line in group:
                program = _program(
                    f"{self.head[0]}\nrequire {line}", self.path, "1", levels[0].size
                )
                if not any(rules.fails(x, program.require_lines[0].requirement) for x in levels):
                    yield f"require {line}"
                    met = True
                    break
        if not met:
            why = "" if all(level.spawns for level in levels) else ": not all have a spawn"
            self.notes.append(f"nothing about play is required, as the samples prove nothing{why}")

    def _note_failures(self) -> None:
        for sample in self.samples:
            verdicts = compiler.check(sample.level).report.requirements.values()
            failed = [each.text for each in verdicts if each.judged and each.fails]
            self.failures.update(f"require {text}" for text in failed)
            self.notes += [f"{sample.name} itself fails `{text}`" for text in failed]

    def _sizes(self) -> Iterator[str]:
        for axis, name in enumerate(("width", "height")):
            sizes = [sample.size[axis] for sample in self.samples]
            usual = max(sizes) if self.scrolls and axis else median_low(sizes)
            low = usual if self.scrolls and axis else min(sizes)
            low = min(low, 3 * most_copied(self.samples) // 2) if self.scrolls and not axis else low
            yield f"param {name} = {usual} in {low}..{min(limits.LEVEL_SIDE, 4 * max(sizes))}"

    def _samples_file(self, design: Design, names: Sequence[str]) -> str:
        lines = [
            f"// The maps that {self.path.name} was learnt from, so that it can avoid copying them."
        ]
        flips = " flip x" + " flip y" * self.alphabet.setting.top_down
        for name, sample in zip(names, self.samples, strict=True):
            cells = sample.tiles
            may_flip = not design.blocks and not np.isin(cells, self.alphabet.rigid).any()
            lines += ["", f"// {sample.name}", f"block {name}{flips * may_flip}", *drawn(cells, "")]
        return "\n".join(lines) + "\n"

    def texts(self, designer: Designer, slack: int) -> tuple[str, str] | None:
        """Of the grammar, and of the file of samples that it uses."""
        name, every = Namer([*self.taken, self.list_name]), self.list_name
        main = name("Learnt")
        samples = [name("Sample") for _ in self.samples]
        if not (design := designer(self.samples, self.alphabet, name)):
            return None
        steps, ending = [*design.steps], []
        if (background := self.alphabet.background) != AIR:
            steps.append(f"later {(stage := name('backdrop'))} where(air) {background}")
            ending = [f"stage {stage}"]
        limit = f"columns = 0, share = {rules.most_shared(self.samples, design)}%"
        solid = self.alphabet.having(SOLID)
        if self.scrolls or not any(
            np.isin(s.tiles[design.window], solid).any() for s in self.samples
        ):
            limit = f"columns = {most_copied(self.samples)}, share = 100%"
        limit += f", among = {design.inside}" * bool(design.inside)
        shown = ", ".join(dict.fromkeys(sample.name for sample in self.samples))
        paragraphs = [
            [
                *textwrap.wrap(
                    f"More levels like {shown}.", 100, initial_indent="// ", subsequent_indent="// "
                ),
                self.head[0],
                self.use_samples,
            ],
            [*self.head[1:], *self._sizes(), f"level {main} size (width, height)"],
            [f"{main} -> " + "\n  ".join(steps)],
            design.lines,
            [*rules.place_lines(self.samples, design, self.lender), *self.requirements],
            [
                f"// These are the samples' usual figures, widened by {slack}%.",
                *rules.bands(self.samples, design, not self.scrolls, slack),
            ],
            [
                "// No level may be a copy of a sample, or of its mirror image.",
                f"let {every} = " + (f"({', '.join(samples)})" if samples[1:] else samples[0]),
                f"require original({every}, {limit})",
            ],
            [*self.alphabet.lines(any(SUPPORT in block for block in design.blocks))],
            *([block] for block in design.blocks),
            ending,
        ]
        text = "\n\n".join("\n".join(map(_wrapped, lines)).strip() for lines in paragraphs if lines)
        return text + "\n", self._samples_file(design, samples)

    @property
    def use_samples(self) -> str:
        return f"use {quoted(self.beside.stem)}"

    def trial(self, text: str, samples: str) -> tuple[int, list[str]]:
        """How many drafts some seeds took, or else the lines that one of them couldn't meet."""
        drafts = 0
        for seed in _TRIAL_SEEDS:
            program = _program(text.replace(self.use_samples + "\n", samples), self.path, seed)
            pipeline = Pipeline(program, [*program.place_lines, *program.require_lines])
            pipeline.needed = program.require_lines
            if not isinstance(result := pipeline.run(), Progress):
                blamed = dict.fromkeys(line.span.text for line in result.blamed if line.span)
                return 0, [*blamed] or ["its rules"]
            drafts += pipeline.drafts
        return drafts, []

    def best(self) -> tuple[str, str]:
        """The first design that builds easily, or failing that the first that builds."""
        scenes = (row_of_scenes, partial(row_of_scenes, is_tight=True))
        designers: list[Designer] = [*scenes] if self.scrolls else [room_of_structures]
        # Woven from small squares, a level that scrolls is only rubble.
        if not (self.scrolls and self.texts(row_of_scenes, 0)):
            designers += [_woven(size, self.list_name) for size in (3, 2)]
        blamed: list[str] = []
        slacks = _SLACKS if self.samples[1:] else _SLACKS[1:]  # One sample shows no range.
        for designer in designers:
            built = []
            for texts in filter(None, (self.texts(designer, slack) for slack in slacks)):
                drafts, failed = self.trial(*texts)
                blamed = blamed or failed
                built += [(drafts, texts)] * (not failed)
                is_copy = failed and all(line.startswith("require original") for line in failed)
                if is_copy or (not failed and drafts <= _MOST_TRIAL_DRAFTS):
                    break
            if built:
                return min(built)[1]
            if blamed and all(self.failures[line] == len(self.samples) for line in blamed):
                break  # To keep closer to the samples wouldn't help.
        hints = [f"no level met: {line}" for line in blamed] + self.notes
        if any(line.startswith("require original") for line in blamed):
            hints.append("they have too few different parts to make new levels from: add a map")
        raise Unsatisfied("no grammar that was learnt from these maps could be built", hints=hints)


def _wrapped(line: str) -> str:
    if line.startswith("let ") and "\n" not in line:
        return textwrap.fill(line, 100, subsequent_indent="  ")
    return line


def learn(
    names: Sequence[str], lender: str | None, given: Mapping[str, str], output: str
) -> Learnt:
    path = Path(output)
    if path.suffix.lower() != ".lg" or quoted(path.name)[1:-1] != path.name:
        raise InputError(f"{output} can't be a grammar's name", hints=["write, say, -o style.lg"])
    if any(path.name.lower() == each.name for each in files.bundled_files()):
        raise InputError(
            f"{output} would hide the bundled `{path.stem}`", hints=["choose another name"]
        )
    if lender and os.path.isfile(lender) and path.exists() and path.samefile(lender):
        raise InputError(
            f"{output} is the lender, and won't be overwritten", hints=["choose another name"]
        )
    learner = _Learner(names, lender, given, path)
    if all((sample.cells == EMPTY).all() for sample in learner.samples):
        raise InputError(
            "these maps are empty, so there is nothing to learn",
            hints=["check that the lender imports their walls"],
        )
    text, samples = learner.best()
    notes = [line[3:-1] for line in text.splitlines() if _LEFT_OUT in line]
    learner.notes += [note[0].lower() + note[1:] for note in notes]
    written = [(output, text.encode()), (os.fspath(learner.beside), samples.encode())]
    if tileset := learnt_tileset(learner.samples, art := path.with_suffix(".tsj")):
        written.append((os.fspath(art), tileset))
        if missing := missing_images(tileset, art):
            learner.notes.append(f"{art} can't be used until its image {missing[0]} is there")
    return Learnt(written, learner.notes, files.recorded())
