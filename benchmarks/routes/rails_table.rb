# Draws an application's routes with Rails's own router, and writes the table as JSON. The application is not started.
# Usage: ruby rails_table.rb PREPARATION APPLICATION OUTPUT
require "json"
require "active_support/all"
require "action_dispatch"
require "action_controller"

preparation, application, output = ARGV

module Rails
  def self.application = self
  def self.routes = (@routes ||= ActionDispatch::Routing::RouteSet.new)
end

eval(preparation)
load File.join(application, "config/routes.rb")

rows = Rails.routes.routes.flat_map do |route|
  file = "app/controllers/#{route.defaults[:controller]}_controller.rb"
  lines = File.readlines(File.join(application, file), encoding: "UTF-8")
  # An action that its controller does not define has line 0, and so counts as a missed handler.
  index = lines.index { |line| line.match?(/^\s*def #{route.defaults[:action]}\b/) } || -1
  path = route.path.spec.to_s.delete_suffix("(.:format)")
  route.verb.split("|").map { |method| { method: method, path: path, file: file, line: index + 1 } }
end
File.write(output, JSON.generate(rows))
