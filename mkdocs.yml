# `./run docs` builds the site. docs/site/hooks.py chooses its pages and adds Doxygen's reference.
site_name: llas
site_dir: build/site
use_directory_urls: false
hooks: [docs/site/hooks.py]

strict: true
validation:
  nav:
    not_found: info # the reference is added after this check
  anchors: warn
  unrecognized_links: warn

theme:
  name: material
  font: false # the theme's own come from another host
  features: [content.code.copy, navigation.footer, toc.integrate]
  palette:
    primary: blue grey

plugins:
  - search:
      # Names are also split at :: and at brackets, so that `solve` finds `la::solve(a, b)`.
      separator: '[\s\-,:.()\[\]{}<>/]+'

markdown_extensions:
  - pymdownx.superfences
  - toc:
      permalink: true
