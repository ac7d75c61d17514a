# frozen_string_literal: true

# A stand-in for Solid Queue's plugin, which forks the supervisor once Puma has booted.
Puma::Plugin.create do
  def start(launcher) = launcher.events.on_booted { fork { SolidQueue.supervise } }
end
