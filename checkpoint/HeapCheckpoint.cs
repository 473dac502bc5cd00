// Part of heaproot. Copy this file into a test project; it needs .NET 6 or later and nothing else.
#nullable enable
using System;
using System.IO;
using System.Runtime.CompilerServices;
using System.Threading;

namespace Heaproot
{
    /// <summary>Lets <c>heaproot soak</c> take a snapshot at a moment that the program chooses.</summary>
    internal static class HeapCheckpoint
    {
        private static readonly string? s_folder = Environment.GetEnvironmentVariable("HEAPROOT_CHECKPOINTS");

        /// <summary>
        /// Under <c>heaproot soak</c>, collects garbage and blocks until a snapshot has been taken. Otherwise does nothing.
        /// </summary>
        /// <param name="series">Checkpoints of one name are compared with each other. By default, the caller's.</param>
        public static void Take([CallerMemberName] string series = "")
        {
            if (!Directory.Exists(s_folder)) return;

            // On a thread of its own, because a finalizer that is blocked must not block the checkpoint.
            GC.Collect();
            var finalizers = new Thread(GC.WaitForPendingFinalizers) { IsBackground = true };
            finalizers.Start();
            finalizers.Join(TimeSpan.FromSeconds(5));
            GC.Collect();

            // The request appears whole or not at all, and heaproot answers by deleting it.
            string request = Path.Combine(s_folder, $"{Environment.ProcessId}-{Guid.NewGuid():N}.request");
            File.WriteAllText(request + ".part", series);
            File.Move(request + ".part", request);
            while (File.Exists(request)) Thread.Sleep(10);
        }
    }
}
