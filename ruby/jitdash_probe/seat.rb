# frozen_string_literal: true

module JitdashProbe
  # Seat is what the worker in a slot tells the others every second, and leaves to its successor.
  #
  # name, born  its name on the roster, and when it took the seat
  # part        what it runs
  # workers     how many workers the server had when it was forked
  # gauges      the names and labels that it has published, which a client gem would remember
  # seen        when it last wrote this
  # accepting   whether it was then taking connections, and accepted when the slot last was
  # worked      when it was last idle, or had just answered a request
  # turn        when it retired, and under which Split#id. That stays until a successor takes connections
  Seat = Struct.new(:slot, :name, :born, :part, :workers, :gauges, :seen, :accepting, :accepted, :worked, :turn,
                    keyword_init: true)

  # Whose turn it is. All times are of the monotonic clock, which processes share.
  class Seat
    EXTENSION = ".seat"
    FRESH = 3 # seconds after which a silent worker may have hung
    COMING_BACK = 15 # seconds for which a worker that the server is replacing is waited for
    OVERDUE = 60 # seconds after which a retired worker should have a successor

    class << self
      # @rbs () -> Array[Seat]
      def all = Directory.names(EXTENSION).filter_map { |slot| Directory.load(slot + EXTENSION) }

      # The youngest worker has the latest code and settings, and knows how many workers there are now.
      # @rbs (Array[Seat] seats) -> Seat?
      def leader(seats) = seats.select { |seat| seat.within?(:seen, FRESH) && !seat.turn }.max_by(&:born)

      # Returns the seat of a slot's last worker, and a new one for this process.
      # @rbs (Integer slot) -> [Seat?, Seat]
      def take(slot)
        seats = all
        last = seats.find { |seat| seat.slot == slot }
        workers = [ForkingServer.workers || (seats.map(&:slot).max.to_i + 1), slot + 1].max
        [last, new(slot: slot, name: Roster.own_name, born: JitdashProbe.now, part: Share::BASELINE, workers: workers,
                   gauges: [], **last.to_h.slice(:turn, :accepted))]
      end
    end

    # Tells how this process is doing, given a number that rises with its requests.
    # @rbs (Integer? answered) -> void
    def renew(answered)
      progress = !@answered.nil? && answered != @answered
      @answered = answered
      self.seen = JitdashProbe.now
      self.worked = seen if progress || idle?
      if (self.accepting = progress || ForkingServer.accepting?)
        self.accepted = seen
        self.turn = nil
      end
      save
    end

    # Takes the turn to retire, if it is free and another worker is serving. The caller holds the directory's lock.
    # @rbs (Split split) -> bool
    def take_turn(split)
      others = Seat.all.reject { |seat| seat.slot == slot }
      return false if others.none?(&:serving?) || others.any? { |seat| seat.awaited?(split) }

      self.turn = [JitdashProbe.now, split.id]
      save
      true
    end

    # @rbs (Split split, Integer workers) -> bool
    def outdated?(split, workers) = part != split.part(slot, workers)

    # @rbs (Symbol time, Numeric seconds) -> bool
    def within?(time, seconds) = !self[time].nil? && JitdashProbe.now - self[time] < seconds

    # @rbs () -> bool
    def serving? = up? && within?(:worked, FRESH)

    # A successor that never comes up stops the switch, since the next might not either. A new setting tries again.
    # @rbs (Split split) -> bool
    def awaited?(split) = turn ? !overdue? || turn.last == split.id : !up? && within?(:accepted, COMING_BACK)

    # @rbs (Split split) -> bool
    def lost?(split) = overdue? && awaited?(split)

    private

    # @rbs () -> void
    def save = Directory.store("#{slot}#{EXTENSION}", self)

    # @rbs () -> bool
    def idle? = Thread.list.none? { |thread| thread[WORK] }

    # @rbs () -> bool
    def overdue? = !turn.nil? && JitdashProbe.now - turn.first > OVERDUE

    # @rbs () -> bool
    def up? = turn.nil? && accepting && Roster.running?(name)
  end
end
