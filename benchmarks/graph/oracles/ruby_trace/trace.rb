# Records what each line of a repository calls. Load it before the tests, with TRACE_ROOT and TRACE_OUTPUT set.
require "first_calls"

module CallTrace
  ROOT = "#{ENV.fetch("TRACE_ROOT")}/"
  MAX_MACRO_LINES = 30
  # The repository may redefine these.
  ANCESTORS, CLASS_NAME, METHOD, PUBLIC, PRIVATE =
    %i[ancestors name instance_method instance_methods private_instance_methods].map { Module.instance_method(_1) }
  SINGLETON_CLASS, CLASS = %i[singleton_class class].map { Kernel.instance_method(_1) }

  @calls = Hash.new { |calls, site| calls[site] = { spelled: false, targets: {} } }
  @bodies = {}.compare_by_identity # Where each class is opened.
  @macros = {}.compare_by_identity # For each class, where a macro such as `has_many` or `alias` has named a method.
  @lines = Hash.new { |lines, file| lines[file] = File.file?(ROOT + file) ? File.binread(ROOT + file).lines : [] }
  @overrides = {}

  class << self
    def start
      # Otherwise `size`, `empty?` and the like on core classes would cause no event.
      RubyVM::InstructionSequence.compile_option = { specialized_instruction: false }
      TracePoint.new(:class) { |event| note_body(event) }.enable
      watch_definitions
      @point = trace_first_calls(ROOT) { |event, path, line| note_call(event, path.delete_prefix(ROOT), line) }
      @point.enable
      process = Process.pid
      at_exit { finish if Process.pid == process }
    end

    private

    def place(path, line) = path&.start_with?(ROOT) ? [path.delete_prefix(ROOT), line] : nil

    def note_body(event)
      found = place(event.path, event.lineno)
      (@bodies[event.self] ||= []) << found if found
    end

    def watch_definitions
      note = method(:note_definition)
      Module.prepend(Module.new { private define_method(:method_added) { |name| note.call(self, name) } })
      BasicObject.class_eval do
        private define_method(:singleton_method_added) { |name| note.call(SINGLETON_CLASS.bind_call(self), name) }
      end
    end

    # Finds the line of the repository on which a method that is being defined is spelled as a symbol or an alias.
    def note_definition(owner, name)
      caller = caller_locations(2, 12)&.find { _1.path&.start_with?(ROOT) } or return
      file, first = place(caller.path, caller.lineno)
      spelled = /(?::|alias\s+)#{Regexp.escape(name.to_s.sub(/(?<=\w)=\z/, ""))}(?![\w?!])/
      lines = @lines[file][first - 1, MAX_MACRO_LINES] || []
      statement = lines.slice_after { !_1.match?(/[,(]\s*(?:#.*)?\s*\z/) }.first || []
      offset = statement.index { _1.scrub.match?(spelled) } unless lines.first&.match?(/\bdef\s/)
      (@macros[owner] ||= {})[name] = offset && [file, first + offset]
    rescue Encoding::CompatibilityError
      nil
    end

    def own_method(owner, name)
      found = METHOD.bind_call(owner, name)
      found = found.super_method while found && !found.owner.equal?(owner) && found.original_name == name
      found
    rescue NameError
      nil
    end

    def defines?(owner, name) = owner.method_defined?(name, false) || owner.private_method_defined?(name, false)

    def places_of(owner, name)
      written = own_method(owner, name)&.source_location if defines?(owner, name)
      [written && place(*written), @macros.dig(owner, name)].compact.uniq
    end

    def lookup_order(receiver, owner)
      order = ANCESTORS.bind_call(CLASS.bind_call(receiver))
      return order if order.any? { _1.equal?(owner) } && !(Module === receiver)

      ANCESTORS.bind_call(SINGLETON_CLASS.bind_call(receiver))
    rescue TypeError
      order
    end

    def note_call(event, file, line)
      name, owner, receiver = event.callee_id, event.defined_class, event.self
      order = lookup_order(receiver, owner)
      # An alias is reported with the class of the method that it stands for.
      owner = order.find { defines?(_1, name) } || owner if name != event.method_id
      ran = event.event == :call ? place(event.path, event.lineno) : nil
      written = own_method(owner, name)&.source_location
      own = [ran || (written && place(*written))].compact
      own = [*own, *places_made(receiver)] if name == :new && Class === receiver
      call = @calls[[file, line, name.to_s]]
      call[:spelled] ||= !own.empty?
      own |= [@macros.dig(owner, name)].compact
      above = own.empty? ? [] : order.drop_while { !_1.equal?(owner) }.drop(1).flat_map { places_of(_1, name) }
      (own + above).each { call[:targets][_1] = true }
    end

    def places_made(made)
      opened = @bodies[made] || []
      name = CLASS_NAME.bind_call(made)
      assigned = name && !name.start_with?("#") ? Object.const_source_location(name) : nil
      constructor = METHOD.bind_call(made, :initialize).source_location
      [*opened, assigned && place(*assigned.values_at(0, 1)), constructor && place(*constructor)].compact
    rescue NameError
      opened
    end

    def overrides
      methods = Hash.new do |known, owner|
        names = PUBLIC.bind_call(owner, false) + PRIVATE.bind_call(owner, false)
        known[owner] = names.to_h { [_1, places_of(owner, _1)] }.reject { |_, places| places.empty? }
      end.compare_by_identity
      orders = ObjectSpace.each_object(Module).map { |each| ANCESTORS.bind_call(each).reject { methods[_1].empty? } }
      orders.uniq { _1.map(&:__id__) }.each do |order|
        earlier = {}
        order.each do |owner|
          methods[owner].each do |name, places|
            earlier[name]&.product(places) { @overrides[_1] = true }
            earlier[name] = [*earlier[name], *places]
          end
        end
      end
      @overrides.keys
    end

    def finish
      @point.disable
      calls = @calls.map { |site, call| [*site, call[:spelled], call[:targets].keys] }
      File.binwrite(ENV.fetch("TRACE_OUTPUT"), Marshal.dump([calls, overrides]))
    end
  end
end

CallTrace.start
