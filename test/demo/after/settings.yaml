apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  CURRENCY: EUR
  FREE_SHIPPING_FROM: "35"
---
apiVersion: v1
kind: Secret
metadata:
  name: payments
stringData:
  PAYMENTS_KEY: sample-key-of-february
