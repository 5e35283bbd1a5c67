# From the root of the repository: docker build -f infra/Dockerfile -t gleaner .
FROM node:20-bookworm AS build
WORKDIR /app
# Its install script would fetch CUDA libraries. The CPU's come with the package.
ENV ONNXRUNTIME_NODE_INSTALL=skip
COPY . .
RUN npm ci && npm prune --omit=dev --ignore-scripts

FROM node:20-bookworm-slim
ENV GLEANER_DATA=/data GLEANER_CACHE=/cache GLEANER_METRICS_HOST=0.0.0.0
RUN mkdir /data /cache && chown node:node /data /cache
COPY --from=build /app/package.json /app/
COPY --from=build /app/node_modules /app/node_modules
COPY --from=build /app/dist /app/dist
USER node
WORKDIR /data
# Caches, and the count of crashes, outlive a restart here.
VOLUME /data
EXPOSE 9464
ENTRYPOINT ["node", "/app/dist/cli/main.js"]
CMD ["run"]
