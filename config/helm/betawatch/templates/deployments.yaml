{{- $name := include "betawatch.name" . }}
{{- range $role := list "api" "consumer" "publisher" }}
{{- if or (ne $role "consumer") $.Values.kafka.bootstrapServers }}
{{- $own := index $.Values $role }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}-{{ $role }}
  labels: {{- include "betawatch.labels" $ | nindent 4 }}
    app.kubernetes.io/component: {{ $role }}
spec:
  replicas: {{ $own.replicas }}
  selector:
    matchLabels: {{- include "betawatch.labels" $ | nindent 6 }}
      app.kubernetes.io/component: {{ $role }}
  template:
    metadata:
      labels: {{- include "betawatch.labels" $ | nindent 8 }}
        app.kubernetes.io/component: {{ $role }}
      annotations:
        checksum/settings: {{ $.Values.settings | sha256sum | quote }}
    spec:
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 40
      securityContext: {runAsNonRoot: true, runAsUser: 10001, seccompProfile: {type: RuntimeDefault}}
      {{- with $.Values.image.pullSecrets }}
      imagePullSecrets: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with pick $own "nodeSelector" "tolerations" "affinity" }}
      {{- toYaml . | nindent 6 }}
      {{- end }}
      containers:
        - name: betawatch
          image: "{{ required "set image.repository to where you pushed the image" $.Values.image.repository }}:{{ $.Values.image.tag | default $.Chart.AppVersion }}"
          args: [serve, --role, {{ $role }}, --host, 0.0.0.0, --port, "8420", --config, /etc/betawatch/betawatch.toml]
          ports:
            - {name: http, containerPort: 8420}
          env:
            {{- range $variable, $key := dict "DATABASE" "database-url" "HTTP__READ_TOKEN" "read-token" "HTTP__WRITE_TOKEN" "write-token" }}
            - name: BETAWATCH_{{ $variable }}
              valueFrom:
                secretKeyRef: {name: {{ $.Values.secretName | quote }}, key: {{ $key }}}
            {{- end }}
            {{- with $.Values.kafka }}
            {{- if .bootstrapServers }}
            - {name: BETAWATCH_KAFKA__BOOTSTRAP_SERVERS, value: {{ .bootstrapServers | quote }}}
            - {name: BETAWATCH_KAFKA__TOPICS, value: {{ toJson .topics | quote }}}
            - {name: BETAWATCH_KAFKA__OUTPUT_TOPIC, value: {{ .outputTopic | quote }}}
            - name: BETAWATCH_KAFKA__CLIENT__SASL_PLAIN_PASSWORD
              valueFrom:
                secretKeyRef: {name: {{ $.Values.secretName | quote }}, key: kafka-password, optional: true}
            {{- end }}
            {{- end }}
            {{- with $.Values.env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          {{- $api := eq $role "api" }}
          {{- /*
          A new API pod takes requests only once it has reached the database. After that it stays in the Service
          through any outage: the gate then answers "wait", where a Service with no pod would abort a canary.
          */}}
          startupProbe:
            httpGet: {path: {{ ternary "/readyz" "/healthz" $api }}, port: http}
            periodSeconds: 2
            timeoutSeconds: 10
            failureThreshold: 900  # a migration can be long
          readinessProbe:
            httpGet: {path: {{ ternary "/healthz" "/readyz" $api }}, port: http}
            timeoutSeconds: 10
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 10
            failureThreshold: 6
          {{- if $api }}
          lifecycle:
            # Requests keep coming for a moment after a pod has left the Service.
            preStop:
              exec: {command: [sleep, "5"]}
          {{- end }}
          resources: {{- toYaml $own.resources | nindent 12 }}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: settings, mountPath: /etc/betawatch, readOnly: true}
            - {name: scratch, mountPath: /tmp}
            {{- with $.Values.volumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - {name: settings, configMap: {name: {{ $name }}}}
        - {name: scratch, emptyDir: {}}
        {{- with $.Values.volumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
{{- end }}
{{- end }}
