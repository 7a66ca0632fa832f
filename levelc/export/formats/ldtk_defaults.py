"""The keys that LDtk 1.5.3 requires and that an export has no opinion on."""

from __future__ import annotations

from typing import Any


def _settings(
    false: str = "", true: str = "", zero: str = "", empty: str = "", null: str = "", **rest: Any
) -> dict[str, Any]:
    groups = ((false, False), (true, True), (zero, 0), (empty, ()), (null, None))
    return {key: value for keys, value in groups for key in keys.split()} | rest


PROJECT = _settings(
    false="minifyJson externalLevels exportTiled simplifiedExport backupOnSave",
    true="exportLevelBg",
    zero="defaultPivotX defaultPivotY",
    empty="toc customCommands flags worlds",
    null="pngFilePattern backupRelPath tutorialDesc",
    jsonVersion="1.5.3",
    appBuildId=473702,
    identifierStyle="Free",
    worldLayout="Free",
    imageExportMode="None",
    backupLimit=10,
    levelNamePattern="Level_%idx",
    bgColor="#40465B",
)
LEVEL = _settings(
    false="useAutoIdentifier",
    zero="worldX worldY worldDepth",
    empty="__neighbours",
    null="bgColor bgRelPath bgPos __bgPos externalRelPath",
    bgPivotX=0.5,
    bgPivotY=0.5,
    __smartColor="#ADADB5",
)
LAYER_DEFINITION = _settings(
    false="hideInList useAsyncRender",
    true="hideFieldsWhenInactive canSelectWhenInactive renderInWorldView parallaxScaling",
    zero="guideGridWid guideGridHei pxOffsetX pxOffsetY parallaxFactorX parallaxFactorY"
    " tilePivotX tilePivotY",
    empty="requiredTags excludedTags uiFilterTags intGridValues intGridValuesGroups autoRuleGroups",
    null="doc uiColor autoSourceLayerDefUid tilesetDefUid autoTilesKilledByOtherLayerUid"
    " biomeFieldUid",
    displayOpacity=1,
    inactiveOpacity=1,
)
LAYER = _settings(
    true="visible",
    zero="pxOffsetX pxOffsetY __pxTotalOffsetX __pxTotalOffsetY seed",
    empty="optionalRules intGridCsv autoLayerTiles gridTiles entityInstances",
    null="__tilesetRelPath overrideTilesetUid",
)
ENTITY_DEFINITION = _settings(
    false="exportToToc allowOutOfBounds resizableX resizableY keepAspectRatio hollow",
    true="showName",
    zero="maxCount",
    empty="tags nineSliceBorders",
    null="doc minWidth maxWidth minHeight maxHeight tilesetId tileRect uiTileRect",
    tileOpacity=1,
    fillOpacity=0.08,
    lineOpacity=0,
    tileRenderMode="FitInside",
    limitScope="PerLevel",
    limitBehavior="MoveLastOne",
)
FIELD_DEFINITION = _settings(
    false="editorAlwaysShow useForSmartColor exportToToc searchable symmetricalRef autoChainRef"
    " allowOutOfLevelRef",
    true="canBeNull editorShowInWorld editorCutLongValues",
    empty="allowedRefTags",
    null="doc arrayMinLength arrayMaxLength editorDisplayColor editorTextSuffix editorTextPrefix"
    " min max regex acceptFileTypes defaultOverride textLanguageMode allowedRefsEntityUid"
    " tilesetUid",
    editorDisplayMode="Hidden",
    editorDisplayScale=1,
    editorDisplayPos="Above",
    editorLinkStyle="StraightArrow",
    allowedRefs="Any",
)
TILESET = _settings(
    zero="spacing padding",
    empty="tags enumTags customData savedSelections",
    null="embedAtlas tagsSourceEnumUid cachedPixelData",
)
