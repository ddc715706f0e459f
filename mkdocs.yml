site_name: mcgurk
site_description: Analyse studies of the McGurk effect, from raw trials to a manuscript
strict: true
# Pages then link to each other also when they are opened from a folder.
use_directory_urls: false

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false  # or it would fetch fonts from Google
  features: [content.code.copy, navigation.footer, navigation.sections, search.highlight]
extra_css: [site.css]

markdown_extensions:
  - pymdownx.highlight: {pygments_lang_class: true}
  - pymdownx.superfences
  - toc: {permalink: true, toc_depth: 3}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: numpy
            docstring_section_style: list
            heading_level: 3
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            show_bases: false
            show_labels: false
            separate_signature: true
            filters: ["!^_"]

nav:
  - Start here: index.md
  - Tutorial: tutorial.md
  - The app: app.md
  - Worked guides:
      - guides/two-groups.md
      - guides/training.md
      - guides/levels.md
      - guides/online.md
  - Before the study:
      - planning.md
      - experiment.md
  - Files and scoring:
      - data.md
      - exports.md
      - scoring.md
      - hearing.md
  - Results:
      - report.md
      - inference.md
      - model.md
      - autism-example.md
      - analyses.md
      - from-r.md
  - Reference:
      - commands.md
      - library.md
      - reference.md
      - saved-format.md
      - validation.md
      - performance.md
      - architecture.md
