- id: skillet-lint
  name: skillet lint
  description: Find what would break or mislead an agent in OpenAPI documents and skills.
  entry: skillet lint
  language: golang
  files: (^|/)((openapi|swagger)\.(ya?ml|json)|SKILL\.md)$
  require_serial: true # Some rules compare sources.
