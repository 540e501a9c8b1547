{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "betawatch.name" . }}
  labels: {{- include "betawatch.labels" . | nindent 4 }}
    {{- with .Values.serviceMonitor.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  # The job is then "betawatch", as prometheus-rules.yml expects.
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels: {{- include "betawatch.labels" . | nindent 6 }}
      app.kubernetes.io/component: metrics
  endpoints:
    - port: http
      interval: {{ .Values.serviceMonitor.interval }}
      authorization:
        credentials: {name: {{ .Values.secretName | quote }}, key: read-token}
{{- end }}
