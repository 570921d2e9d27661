# Every key of the first release.
servers:
  - name: weather
    transport: stdio
    command: python3
    args: [weather.py, --days, 3]
    env: [PYTHONPATH=lib, "UNITS=${UNITS:-metric}"]
    inherit_env: true
    cwd: weather
    category: utilities
    enabled: false
    sampling: true
    sandbox: {memory: 1GB, cpu_time: 10m, readable: [lib], writable: [out], network: true}
  - name: notes
    container: example/notes:1.2
    command: /app/server
    env: {NOTES_TOKEN: "${NOTES_TOKEN}"}
    health_check: off
    circuit_breaker: false
  - name: crm
    transport: sse
    url: https://crm.example.com/sse
    headers: {Authorization: "Bearer ${CRM_TOKEN}"}
    ca_file: ca.pem
    client_cert: client.pem
    client_key: client.key
    read_only: true
    untrusted: true
    classes: {read: ["search*"], write: ["add*"], destructive: [reset]}
  - name: shop
    openapi: shop.yaml
    base_url: https://shop.example.com/v2
    server_variables: {region: eu}
    overlays: [names.yaml]
    allow_external_refs: true
    mock: true
    include: ["path:/orders/**", "method:GET"]
    exclude: ["tag:admin"]
    timeout: 10s
    concurrency: 8
    rate_limit: 600/m
    circuit_breaker: {failures: 3, cooldown: 20s}
    health_check: 1m
    health_url: https://shop.example.com/health
profiles:
  support: {include: ["crm__*", "shop__get*"], exclude: ["class:destructive"], read_only: true}
policy:
  - {match: "shop__delete*", action: deny, reason: Ask the shop team.}
  - {match: [shop__addNote], action: allow}
  - {match: "class:write", action: confirm}
audit: {dir: logs}
http:
  tokens:
    - {name: desk, token: "${SKILLET_TOKEN_DESK}", profile: support}
  oidc: {issuer: "https://login.example.com", audience: "https://mcp.example.com/mcp", scopes: [tools], profile_claim: groups}
  allow_unauthenticated: true
  tls_cert: cert.pem
  tls_key: key.pem
  max_body_bytes: 1048576
  rate_limit: 10/s
  forward_headers: ["shop:X-Api-Token=Authorization"]
  drain_delay: 5s
  store: redis://redis:6379/0
lint:
  targets: [anthropic, cursor]
  rules:
    schema-depth: {max: 1, severity: error}
    description-vague: off
  suppress:
    - {rule: schema-depth, match: [listBooks], source: bookshop, reason: A list of genres is plain enough.}
