# The service: everything that needs a socket or Redis, the workers' side included.
service_sources = files(
  '../worker/replay/history.c',
  '../worker/replay/simulate/binder.c',
  '../worker/replay/simulate/cells.c',
  '../worker/replay/simulate/csv.c',
  '../worker/replay/simulate/executor.c',
  '../worker/replay/simulate/job_table.c',
  '../worker/replay/simulate/manifests.c',
  '../worker/replay/simulate/measures.c',
  '../worker/replay/simulate/meter.c',
  '../worker/replay/simulate/own_queues.c',
  '../worker/replay/simulate/portrait.c',
  '../worker/replay/simulate/simulate.c',
  '../worker/replay/simulate/stage.c',
  '../worker/replay/simulate/stage_queues.c',
  '../worker/replay/simulate/tables.c',
  '../worker/replay/simulate/trace.c',
  '../worker/replay/simulate/world.c',
  '../worker/replay/verify.c',
  '../worker/replay/verify_forest.c',
  '../worker/replica/agenda.c',
  '../worker/replica/cycle.c',
  '../worker/replica/held_pods.c',
  '../worker/replica/holds.c',
  '../worker/replica/new_holds.c',
  '../worker/replica/news.c',
  '../worker/replica/pool_gauges.c',
  '../worker/replica/rendezvous.c',
  '../worker/replica/replica.c',
  '../worker/replica/share.c',
  '../worker/replica/sightings.c',
  '../worker/replica/turn.c',
  '../worker/replica/worker_metrics.c',
  'bus/endpoint.c',
  'bus/feed.c',
  'bus/http_server.c',
  'bus/rpc_client.c',
  'bus/rpc_link.c',
  'bus/rpc_server.c',
  'bus/socket.c',
  'bus/tls.c',
  'client/producer.c',
  'ledger/attempts.c',
  'ledger/blob.c',
  'ledger/commit.c',
  'ledger/declaration.c',
  'ledger/forest.c',
  'ledger/inputs.c',
  'ledger/journal.c',
  'ledger/members.c',
  'ledger/pools.c',
  'ledger/readiness.c',
  'ledger/redis.c',
  'ledger/redis_url.c',
  'ledger/replication.c',
  'ledger/scripts.c',
  'ledger/sentinel.c',
  'ledger/server_info.c',
  'ledger/shares.c',
  'ledger/survey.c',
  'metrics/exporter.c',
  'metrics/registry.c',
  'metrics/text_format.c',
  'process/child.c',
  'process/data_folder.c',
  'process/memory.c',
  'process/monitor.c',
  'process/signals.c',
  'process/supervisor.c',
  'service/access.c',
  'service/broker.c',
  'service/dispatcher.c',
  'service/explain.c',
  'service/forest.c',
  'service/gateway.c',
  'service/history.c',
  'service/ledger_gauges.c',
  'service/mcad_routes.c',
  'service/methods.c',
  'service/outcomes.c',
  'service/probe_routes.c',
  'service/quota.c',
  'service/quota_report.c',
  'service/sampler.c',
  'service/snapshots.c',
  'service/status.c',
  'service/token_file.c',
)

ledger_scripts = embed.process(
  'ledger/scripts/attempts.lua',
  'ledger/scripts/commit.lua',
  'ledger/scripts/declare.lua',
  'ledger/scripts/forest.lua',
  'ledger/scripts/forget.lua',
  'ledger/scripts/heartbeat.lua',
  'ledger/scripts/leases.lua',
  'ledger/scripts/lib/books.lua',
  'ledger/scripts/lib/changes.lua',
  'ledger/scripts/lib/journal.lua',
  'ledger/scripts/lib/prelude.lua',
  'ledger/scripts/publish.lua',
  'ledger/scripts/refresh.lua',
)

# Debian's Mbed TLS comes without a pkg-config file.
service_libraries = [
  cc.find_library('mbedx509', has_headers: 'mbedtls/x509_crt.h'),
  cc.find_library('mbedcrypto', has_headers: 'mbedtls/md.h'),
  nng,
  dependency('hiredis'),
  dependency('libzstd'),
  dependency('threads'),
]

# A bus has a feature option and a file in bridge/, both of its name, and a client library.
bus_libraries = {
}
bus_flags = []
foreach bus, library_name : bus_libraries
  bus_library = dependency(library_name, required: get_option(bus))
  if bus_library.found()
    service_sources += files('bridge' / bus + '.c')
    service_libraries += bus_library
    bus_flags += '-DBERTH_WITH_' + bus.to_upper()
  endif
endforeach

service_archive = static_library('service', service_sources, ledger_scripts, c_args: bus_flags,
  dependencies: [core, service_libraries])
service = declare_dependency(link_with: service_archive,
  include_directories: include_directories('.'), dependencies: service_libraries)
