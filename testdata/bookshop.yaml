# A small API to try Skillet on. The shop does not exist, so serve it with --mock:
#
#   skillet gen serve testdata/bookshop.yaml --mock
openapi: 3.1.0
info:
  title: Bookshop
  version: 1.0.0
  description: Browse and maintain the catalogue of a small bookshop, and place orders with it.
servers:
  - url: https://bookshop.example.com/v1
security:
  - bearer: []
tags:
  - {name: books, description: The titles for sale and their covers.}
  - {name: orders, description: What customers have bought.}

paths:
  /books:
    get:
      operationId: listBooks
      tags: [books]
      summary: Search the catalogue by words, genre or stock
      description: Books come in order of title, a page at a time. The Link header points to the next page.
      parameters:
        - name: q
          in: query
          description: Words to find in the title or the author's name.
          schema: {type: string, examples: [austen]}
        - name: genre
          in: query
          description: Keep books in any of these genres.
          explode: false
          schema: {type: array, items: {$ref: "#/components/schemas/Genre"}}
        - name: inStock
          in: query
          description: Keep only books that can be sent today.
          schema: {type: boolean}
        - name: page
          in: query
          description: The page to return, counting from 1.
          schema: {type: integer, minimum: 1, default: 1}
        - name: perPage
          in: query
          description: The number of books on a page.
          schema: {type: integer, minimum: 1, maximum: 100, default: 20}
      responses:
        "200":
          description: One page of books.
          headers:
            Link:
              description: The next page, if there is one (RFC 8288).
              schema: {type: string}
              example: <https://bookshop.example.com/v1/books?page=2>; rel="next"
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/Book"}}
              example:
                - {id: 17, title: Middlemarch, author: George Eliot, genre: fiction, priceCents: 1099, stock: 0}
                - {id: 42, title: Persuasion, author: Jane Austen, genre: fiction, priceCents: 799, stock: 12}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: createBook
      tags: [books]
      summary: Add a new title to the catalogue
      description: The shop assigns the id. Customers can order the book as soon as it has stock.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Book"}
      responses:
        "201": {$ref: "#/components/responses/Book"}
        default: {$ref: "#/components/responses/Problem"}

  /books/{bookId}:
    parameters:
      - $ref: "#/components/parameters/bookId"
    get:
      operationId: getBook
      tags: [books]
      summary: Look up one book, with its price and stock
      responses:
        "200": {$ref: "#/components/responses/Book"}
        default: {$ref: "#/components/responses/Problem"}
    patch:
      operationId: updateBook
      tags: [books]
      summary: Change a book's price, stock or other details
      description: Send only what changes. Orders already placed keep the price they were placed at.
      requestBody:
        required: true
        content:
          application/merge-patch+json:
            schema: {$ref: "#/components/schemas/BookDetails"}
      responses:
        "200": {$ref: "#/components/responses/Book"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteBook
      tags: [books]
      summary: Remove a title and its cover from the catalogue for good
      description: This cannot be undone. To pause sales instead, set the stock to 0.
      responses:
        "204": {description: The book is gone.}
        default: {$ref: "#/components/responses/Problem"}

  /books/{bookId}/cover:
    parameters:
      - $ref: "#/components/parameters/bookId"
    get:
      operationId: downloadCover
      tags: [books]
      summary: Fetch the picture on the front of a book, as a PNG image
      responses:
        "200":
          description: The cover.
          content:
            image/png: {}
        default: {$ref: "#/components/responses/Problem"}
    put:
      operationId: uploadCover
      tags: [books]
      summary: Set a book's cover from an image file, replacing any earlier one
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              required: [image]
              properties:
                image: {type: string, contentMediaType: image/png, description: A PNG file of at most 2 MB.}
                caption:
                  type: string
                  description: What the picture shows, for people who cannot see it.
                  examples: [A woman on a sea wall]
            encoding:
              image: {contentType: image/png}
      responses:
        "204": {description: The cover is stored.}
        default: {$ref: "#/components/responses/Problem"}

  /orders:
    post:
      operationId: createOrder
      tags: [orders]
      summary: Buy one or more books for a customer
      description: The copies are reserved at once. If any line is out of stock, nothing is ordered.
      parameters:
        - name: Idempotency-Key
          in: header
          description: Any unique text. Sending it again returns the first order instead of placing a second.
          schema: {type: string, maxLength: 64, examples: [basket-5521]}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Order"}
      responses:
        "201": {$ref: "#/components/responses/Order"}
        default: {$ref: "#/components/responses/Problem"}

  /orders/{orderId}:
    parameters:
      - $ref: "#/components/parameters/orderId"
    get:
      operationId: getOrder
      tags: [orders]
      summary: Check what an order holds and whether it has been shipped
      responses:
        "200": {$ref: "#/components/responses/Order"}
        default: {$ref: "#/components/responses/Problem"}

  /orders/{orderId}/cancel:
    parameters:
      - $ref: "#/components/parameters/orderId"
    post:
      operationId: cancelOrder
      tags: [orders]
      summary: Call off an order that has not been shipped yet
      description: The customer is refunded and the copies go back into stock.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                reason: {type: string, description: Shown to the customer., examples: [Ordered twice by mistake]}
      responses:
        "204": {description: The order is cancelled.}
        default: {$ref: "#/components/responses/Problem"}

components:
  securitySchemes:
    bearer: {type: http, scheme: bearer, description: A token from the shop's staff page.}

  parameters:
    bookId:
      name: bookId
      in: path
      required: true
      description: The id of a book, as listBooks gives it.
      schema: {type: integer, minimum: 1, examples: [42]}
    orderId:
      name: orderId
      in: path
      required: true
      description: The id of an order, as createOrder gives it.
      schema: {type: string, pattern: "^ord_[a-z0-9]+$", examples: [ord_7k2m]}

  responses:
    Book:
      description: The book as it now stands.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Book"}
          example: {id: 42, title: Persuasion, author: Jane Austen, genre: fiction, priceCents: 799, stock: 12}
    Order:
      description: The order as it now stands.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Order"}
          example:
            id: ord_7k2m
            status: placed
            email: anne@example.com
            lines: [{bookId: 42, quantity: 2}]
            totalCents: 1598
    Problem:
      description: Why the request failed (RFC 9457).
      content:
        application/problem+json:
          schema:
            type: object
            properties:
              title: {type: string}
              detail: {type: string}
          example: {title: Not found, detail: There is no book 9000.}

  schemas:
    Genre:
      type: string
      description: The shelf that a book stands on.
      enum: [fiction, poetry, history, science, travel]

    BookDetails:
      type: object
      properties:
        title: {type: string, minLength: 1, description: The title as printed., examples: [Persuasion]}
        author: {type: string, minLength: 1, description: The author's full name., examples: [Jane Austen]}
        genre: {$ref: "#/components/schemas/Genre"}
        priceCents: {type: integer, minimum: 0, description: The price of one copy in euro cents., examples: [799]}
        stock: {type: integer, minimum: 0, description: The copies on hand., examples: [12]}

    Book:
      allOf:
        - $ref: "#/components/schemas/BookDetails"
        - required: [title, author, priceCents]
          properties:
            id: {type: integer, readOnly: true}

    Order:
      type: object
      required: [email, lines]
      properties:
        id: {type: string, readOnly: true}
        status: {type: string, enum: [placed, shipped, cancelled], readOnly: true}
        email: {type: string, format: email, description: Where the receipt goes., examples: [anne@example.com]}
        lines:
          type: array
          description: One line for each title.
          minItems: 1
          items:
            type: object
            required: [bookId, quantity]
            properties:
              bookId: {type: integer, minimum: 1, description: The book to buy., examples: [42]}
              quantity: {type: integer, minimum: 1, maximum: 20, description: How many copies., examples: [2]}
        totalCents: {type: integer, readOnly: true}
