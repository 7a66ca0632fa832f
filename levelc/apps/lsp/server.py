"""The Language Server Protocol, over standard input and output."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lsprotocol import types as lsp
from pygls import uris
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from levelc.apps.lsp import navigation
from levelc.apps.lsp.analysis import Analysis
from levelc.apps.lsp.completion import Suggestion, suggestions
from levelc.apps.lsp.symbols import Symbols
from levelc.apps.lsp.text import code_of, colours, declaration_at
from levelc.apps.lsp.workspace import Workspace
from levelc.base.errors import Diagnostic, InputError, Source, Span
from levelc.base.version import VERSION
from levelc.language.comments import comment_of
from levelc.language.tree import Declaration, Rule
from levelc.tools import reference

_PAUSE = 0.01  # Seconds. Edits that are already waiting are read before any is checked.
_PAUSE_FOR_OTHERS = 0.4
_KINDS = {
    "rule": "Function",
    "block": "Struct",
    "pattern": "Struct",
    "art": "Struct",
    "tile": "Constant",
    "entity": "Class",
    "trait": "Interface",
    "stage": "Event",
    "library": "Module",
    "argument": "Property",
    "member": "Field",
    "word": "Keyword",
    reference.KEYWORD: "Keyword",
    reference.OPERATION: "Method",
    reference.FUNCTION: "Function",
    reference.REQUIREMENT: "Event",
    reference.NAME: "Constant",
}

server = LanguageServer("levelc", VERSION)
_open = Workspace()
_waiting: dict[str, asyncio.TimerHandle] = {}


def _range(span: Span) -> lsp.Range:
    lines, units = _open.lines_of(span.source), server.workspace.position_codec.client_num_units
    start, end = (
        lsp.Position(row, units(lines.typed[row][:column]))
        for row, column in map(lines.position, (span.start, span.end))
    )
    return lsp.Range(start, end)


def _uri(source: Source) -> str:
    return _open.uri_of(source) or (source.path.as_uri() if source.path else source.name)


def _location(span: Span) -> lsp.Location:
    return lsp.Location(_uri(span.source), _range(span))


def _at(params: Any) -> tuple[Analysis, int]:
    lines, units = _open.lines[params.text_document.uri], server.workspace.position_codec
    row, column, left = params.position.line, 0, params.position.character
    for char in lines.typed[row] if row < len(lines.typed) else "":
        left -= units.client_num_units(char)
        column += left >= 0
    return _open.analysis(params.text_document.uri), lines.offset(row, column)


def _diagnostic(found: Diagnostic, at: Span) -> lsp.Diagnostic:
    elsewhere = [span for span in found.spans if span != at]
    file = f"{found.spans[0]}: " if elsewhere and at not in found.spans else ""
    return lsp.Diagnostic(
        _range(at),
        "\n".join((file + found.message, *(f"hint: {hint}" for hint in found.hints))),
        lsp.DiagnosticSeverity[found.severity.capitalize()],
        source="levelc",
        related_information=[
            lsp.DiagnosticRelatedInformation(_location(s), s.text[:80]) for s in elsewhere
        ],
    )


def _publish(uri: str) -> None:
    found = _open.analysis(uri).diagnostics() if uri in _open.lines else ()
    diagnostics = [_diagnostic(*each) for each in found]
    server.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, diagnostics))


def _check_soon(uri: str, pause: float) -> None:
    if uri in _waiting:
        _waiting[uri].cancel()
    _waiting[uri] = asyncio.get_running_loop().call_later(pause, _publish, uri)


@server.feature(lsp.TEXT_DOCUMENT_DID_OPEN)
def opened(params: lsp.DidOpenTextDocumentParams) -> None:
    _read(params.text_document.uri)


@server.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)
def changed(params: lsp.DidChangeTextDocumentParams) -> None:
    _read(params.text_document.uri)


def _read(uri: str) -> None:
    path = uris.to_fs_path(uri) if uris.uri_scheme(uri) == "file" else None
    _open.set(uri, Path(path) if path else None, server.workspace.get_text_document(uri).source)
    _check_soon(uri, _PAUSE)
    for other in _open.users_of(uri):
        _check_soon(other, _PAUSE_FOR_OTHERS)


@server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)
def closed(params: lsp.DidCloseTextDocumentParams) -> None:
    _open.close(params.text_document.uri)
    _check_soon(params.text_document.uri, _PAUSE)
    _check_all()


@server.feature(lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def changed_on_disk(params: lsp.DidChangeWatchedFilesParams) -> None:
    _open.forget()
    _check_all()


def _check_all() -> None:
    for uri in _open.lines:
        _check_soon(uri, _PAUSE_FOR_OTHERS)


def _markdown(text: str) -> lsp.MarkupContent:
    return lsp.MarkupContent(lsp.MarkupKind.Markdown, text)


def _item(rank: int, suggestion: Suggestion) -> lsp.CompletionItem:
    kind, entry = suggestion
    return lsp.CompletionItem(
        entry.name,
        kind=lsp.CompletionItemKind[_KINDS.get(kind, "Variable")],
        detail=entry.signature.partition("\n")[0] or None,
        documentation=_markdown(entry.about) if entry.about else None,
        sort_text=f"{rank:05}",
        insert_text=f"{entry.name} = " if kind == "argument" else None,
    )


@server.feature(lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionOptions(trigger_characters=[".", "("]))
def complete(params: lsp.CompletionParams) -> list[lsp.CompletionItem]:
    return [_item(*each) for each in enumerate(suggestions(*_at(params)))]


@server.feature(lsp.TEXT_DOCUMENT_HOVER)
def hover(params: lsp.HoverParams) -> lsp.Hover | None:
    entry = navigation.hover(*_at(params))
    return lsp.Hover(_markdown(entry.markdown)) if entry else None


@server.feature(lsp.TEXT_DOCUMENT_DEFINITION)
def definition(params: lsp.DefinitionParams) -> list[lsp.Location]:
    return list(map(_location, navigation.definitions(*_at(params))))


def _neighbours(params: Any) -> Iterator[Analysis]:
    root, found = server.workspace.root_path, navigation.symbol_at(*_at(params))
    if found:
        top = Path(root).resolve() if root else None
        yield from _open.neighbours(params.text_document.uri, top, found.symbol.name)


@server.feature(lsp.TEXT_DOCUMENT_REFERENCES)
def references(params: lsp.ReferenceParams) -> list[lsp.Location]:
    analysis, offset = _at(params)
    if not (found := navigation.symbol_at(analysis, offset)):
        return []
    every = navigation.references(analysis, found.symbol, _neighbours(params))
    return [_location(o.span) for o in every if params.context.include_declaration or not o.item]


@server.feature(lsp.TEXT_DOCUMENT_RENAME)
def rename(params: lsp.RenameParams) -> lsp.WorkspaceEdit:
    try:
        spans = navigation.renamed(*_at(params), params.new_name, _neighbours(params))
    except InputError as error:
        raise JsonRpcException(error.diagnostic.message, lsp.LSPErrorCodes.RequestFailed) from None
    changes: dict[str, list[lsp.TextEdit]] = {}
    for span in spans:
        changes.setdefault(_uri(span.source), []).append(
            lsp.TextEdit(_range(span), params.new_name)
        )
    return lsp.WorkspaceEdit(changes=dict(changes))


@server.feature(lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
def outline(params: lsp.DocumentSymbolParams) -> list[lsp.DocumentSymbol]:
    analysis = _open.analysis(params.text_document.uri)
    if not (checked := analysis.checked):
        return []
    source, found = analysis.parsed, []
    code = code_of(source.text)
    for symbol, span, item in Symbols(checked).within(source):
        if isinstance(item, Declaration) or (isinstance(item, Rule) and item.span == span):
            kind = "rule" if isinstance(item, Rule) else item.kind
            start, end = declaration_at(source.text, span.start)
            whole = _range(Span(source, start, start + len(code[start:end].rstrip())))
            shape = lsp.SymbolKind[_KINDS.get(kind, "Variable")]
            detail = comment_of(span)[0] or kind
            found.append(lsp.DocumentSymbol(symbol.name, shape, whole, _range(span), detail))
    return found


@server.feature(lsp.TEXT_DOCUMENT_DOCUMENT_COLOR)
def swatches(params: lsp.DocumentColorParams) -> list[lsp.ColorInformation]:
    def colour(text: str) -> lsp.Color:
        return lsp.Color(*(channel / 255 for channel in bytes.fromhex(f"{text[1:]}ff")[:4]))

    found = colours(_open.analysis(params.text_document.uri).source)
    return [lsp.ColorInformation(_range(span), colour(span.text)) for span in found]


@server.feature(lsp.TEXT_DOCUMENT_COLOR_PRESENTATION)
def spell_colour(params: lsp.ColorPresentationParams) -> list[lsp.ColorPresentation]:
    colour = params.color
    rgba = bytes(round(255 * c) for c in (colour.red, colour.green, colour.blue, colour.alpha))
    return [lsp.ColorPresentation("#" + rgba.removesuffix(b"\xff").hex())]
