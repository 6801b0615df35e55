apiVersion: batch/v1
kind: CronJob
metadata:
  name: sitemap
spec:
  schedule: 0 4 * * *
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          containers:
            - name: sitemap
              image: shop/sitemap:1.0.0
