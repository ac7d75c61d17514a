# frozen_string_literal: true

module JitdashProbe
  # Directory is the private folder in which the processes of one server leave files for each other.
  module Directory
    PREFIX = "jitdash-probe-"
    ROOT = [ENV.fetch("TMPDIR", ""), "/tmp", "/dev/shm"].find { |path| File.directory?(path) && File.writable?(path) }
                                                        .then { |path| File.expand_path(path || "/tmp") }
    # Ruby seeds String#hash at random when it starts, and forks inherit the seed. So this is the same
    # in every worker of a server, preloaded or not, and differs for another server or another boot.
    BOOT = PREFIX.hash.abs.to_s(36)
    ABANDONED = 300 # seconds after which a folder that nobody has touched is an earlier boot's

    @drafting = Mutex.new

    class << self
      # A master that runs as root has another folder than workers that do not.
      # @rbs () -> String
      def path = File.join(ROOT, "#{PREFIX}#{Process.euid}-#{BOOT}")

      # Whether other processes may use the folder. A lone process has none until a child of its makes one.
      # @rbs () -> bool
      def shared? = Server.forked? || ours?(path)

      # Lists the files that have an extension, without it.
      # @rbs (String extension) -> Array[String]
      def names(extension)
        ours?(path) ? Dir.glob("*#{extension}", base: path).map { |file| file.delete_suffix(extension) } : []
      end

      # @rbs (String name) -> String?
      def read(name)
        File.binread(File.join(path, name)) if ours?(path)
      rescue Errno::ENOENT
        nil
      end

      # Replaces a file in one step, so that neither a reader nor a crash finds half of it.
      # @rbs (String name, String content) -> void
      def write(name, content) = with_draft(content) { |draft| File.rename(draft, File.join(path, name)) }

      # @rbs (String name, untyped object) -> void
      def store(name, object) = write(name, Marshal.dump(object))

      # What another version of the probe stored, before a phased restart, may not load.
      # @rbs (String name) -> untyped
      def load(name)
        read(name)&.then { |bytes| Marshal.load(bytes) } # rubocop:disable Security/MarshalLoad -- only this user writes there
      rescue TypeError, ArgumentError
        nil
      end

      # Returns false if another process has written the file first.
      # @rbs (String name, String content) -> bool
      def write_once(name, content)
        with_draft(content) { |draft| File.link(draft, File.join(path, name)) }
        true
      rescue Errno::EEXIST
        raise unless ours?(path)

        false
      end

      # Empties a file, which works on a full disk too.
      # @rbs (String name) -> void
      def empty(name)
        File.truncate(File.join(path, name), 0) if ours?(path)
      rescue Errno::ENOENT
        nil
      end

      # Returns the file, open and locked, or nil if another process holds it.
      # @rbs (String name) -> File?
      def hold(name)
        create
        file = File.new(File.join(path, name), "a")
        file.flock(File::LOCK_EX | File::LOCK_NB) ? file : file.close
      end

      # @rbs (String name) -> void
      def delete(name)
        File.delete(File.join(path, name))
      rescue Errno::ENOENT
        nil
      end

      # Runs the block unless another process or thread is in such a block.
      # @rbs () { () -> void } -> void
      def exclusively
        lock = hold("lock")
        yield if lock
      ensure
        lock&.flock(File::LOCK_UN) # a fork in the meantime would keep the lock
        lock&.close
      end

      # Removes the folders of servers that have stopped.
      # @rbs () -> void
      def tidy
        Dir.glob("#{PREFIX}#{Process.euid}-*", base: ROOT).map { |name| File.join(ROOT, name) }.each do |folder|
          next unless folder != path && ours?(folder) && Time.now - File.mtime(folder) > ABANDONED

          Dir.each_child(folder) { |name| File.delete(File.join(folder, name)) }
          Dir.rmdir(folder)
        rescue SystemCallError
          next # another worker is removing it
        end
      end

      private

      # @rbs (String content) { (String draft) -> void } -> void
      def with_draft(content)
        create
        @drafting.synchronize do
          File.binwrite(draft = File.join(path, "#{Process.pid}.draft"), content)
          yield draft
        ensure
          delete("#{Process.pid}.draft")
        end
      end

      # @rbs () -> void
      def create
        Dir.mkdir(path, 0o700) unless ours?(path)
      rescue Errno::EEXIST
        raise unless ours?(path)
      end

      # Anyone may create things in /tmp, so a link or another user's folder is never used.
      # @rbs (String folder) -> bool
      def ours?(folder)
        File.lstat(folder).then { |stat| stat.directory? && stat.owned? }
      rescue Errno::ENOENT
        false
      end
    end
  end
end
