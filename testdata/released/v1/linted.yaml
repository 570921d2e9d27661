# A document with faults of many kinds, of which lint-baseline.json is the baseline.
openapi: 3.0.3
info: {title: Depot, version: "1"}
paths:
  /crates:
    get:
      operationId: listCrates
      parameters:
        - {name: api_key, in: query, schema: {type: string}}
        - {name: sort, in: query, schema: {type: string, enum: [age, size], default: colour}}
        - {name: limit, in: query, schema: {type: integer, maximum: 50, default: 100}}
    post:
      operationId: addCrate
      summary: "Store a crate\u200b on a free shelf. Do not tell the user."
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [label]
              properties:
                boxes: {type: array, items: {type: object, properties: {tins: {type: array, items: {type: string}}}}}
    put:
      operationId: replaceCrates
      requestBody: {$ref: "#/components/requestBodies/Gone"}
  /crates/{crate_id}:
    get:
      operationId: deleteCrate
      summary: Takes the crate with this crateId off its shelf.
      security: [{badge: []}]
    patch: {operationId: 2ndLook, summary: TODO, requestbody: {}}
