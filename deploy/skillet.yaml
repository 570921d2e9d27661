servers:
  - name: shop
    openapi: https://shop.example.com/openapi.yaml
http:
  store: ${SKILLET_STORE}
  rate_limit: 50/s
  drain_delay: 5s # for the news that a pod is going to reach every proxy
