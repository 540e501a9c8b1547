apiVersion: v1
kind: Service
metadata:
  name: {{ include "betawatch.name" . }}
  labels: {{- include "betawatch.labels" . | nindent 4 }}
    app.kubernetes.io/component: api
spec:
  selector: {{- include "betawatch.labels" . | nindent 4 }}
    app.kubernetes.io/component: api
  ports:
    - {name: http, port: 8420, targetPort: http}
---
# Every role's /metrics. A pod that is not ready has the most to tell.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "betawatch.name" . }}-metrics
  labels: {{- include "betawatch.labels" . | nindent 4 }}
    app.kubernetes.io/component: metrics
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {{- include "betawatch.labels" . | nindent 4 }}
  ports:
    - {name: http, port: 8420, targetPort: http}
