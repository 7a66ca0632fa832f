site_name: levelc
site_description: A level compiler, with guarantees that are true in play
strict: true
use_directory_urls: false  # So that the pages also open straight from the disk.
exclude_docs: "*.py"
hooks: [docs/site_hooks.py]
plugins: [search, offline]
theme:
  name: material
  font: false
  features: [navigation.sections, navigation.footer, content.code.copy]
markdown_extensions:
  - pymdownx.superfences
  - toc: {permalink: true, toc_depth: 3}
validation:
  anchors: warn
  omitted_files: warn
nav:
  - index.md
  - tutorial.md
  - Guides:
      - guides/cookbook.md
      - guides/editor.md
      - guides/studio.md
      - guides/libraries.md
      - guides/entities.md
      - guides/progress.md
      - guides/difficulty.md
      - guides/symmetry.md
      - guides/tournaments.md
      - guides/your-game.md
      - guides/importing.md
      - guides/exporting.md
      - guides/terrain.md
      - guides/quilting.md
      - guides/strategy.md
      - guides/endless.md
      - guides/minecraft.md
      - guides/minecraft-files.md
      - guides/settlement.md
      - guides/worlds.md
      - guides/land.md
      - guides/semantic-map.md
      - guides/analysis.md
      - guides/evolving.md
      - guides/constraints.md
      - guides/service.md
  - Reference:
      - reference/names.md
      - reference/language.md
      - reference/operations.md
      - reference/look-alikes.md
      - reference/requirements.md
      - reference/guarantees.md
      - reference/movement.md
      - reference/commands.md
      - reference/formats.md
      - reference/pool-derivation.md
      - reference/benchmarks.md
      - reference/glossary.md
  - For maintainers:
      - maintainers/architecture.md
