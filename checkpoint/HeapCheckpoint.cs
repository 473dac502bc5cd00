// Part of heaproot. Copy this file into a test project; it needs .NET 6 or later and nothing else.
#nullable enable
using System;
using System.Collections.Generic;
using System.Collections.Immutable;
using System.Diagnostics;
using System.IO;
using System.Runtime.CompilerServices;
using System.Text.RegularExpressions;
using System.Threading;

namespace Heaproot
{
    /// <summary>Lets <c>heaproot soak</c> take a snapshot at a moment that the program chooses.</summary>
    internal static class HeapCheckpoint
    {
        private static readonly string? s_folder = Environment.GetEnvironmentVariable("HEAPROOT_CHECKPOINTS");
        private static readonly Dictionary<string, Row> s_latestRows = new();
        private static readonly AsyncLocal<ImmutableDictionary<string, Row>> s_rowsOfThisFlow = new();

        /// <summary>
        /// Under <c>heaproot soak</c>, collects garbage and blocks until a snapshot has been taken. Otherwise does nothing.
        /// </summary>
        /// <param name="series">
        /// Checkpoints of one name are compared with each other. By default, the caller's, and each row of a theory
        /// has a series of its own.
        /// </param>
        [MethodImpl(MethodImplOptions.NoInlining)]
        public static void Take([CallerMemberName] string series = "")
        {
            if (!Directory.Exists(s_folder)) return;
            series = NameOfRow(series, new StackTrace(new StackFrame(1)).ToString());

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

        // A test framework runs each row in an async flow of its own. So does an async helper that is called once a
        // round, but that never takes two checkpoints in one flow.
        private static string NameOfRow(string method, string caller)
        {
            lock (s_latestRows)
            {
                // A name of the user's choice is one series. The JIT may inline a caller that it did not at first.
                bool isDefault = Regex.IsMatch(caller, $@"[.<]{Regex.Escape(method)}[(\[>]");
                if (!isDefault && !s_latestRows.ContainsKey(method)) return method;
                var own = s_rowsOfThisFlow.Value ?? ImmutableDictionary<string, Row>.Empty;
                if (own.TryGetValue(method, out Row? row))
                {
                    row.HasLooped = true;
                }
                else
                {
                    if (!s_latestRows.TryGetValue(method, out row) || row.HasLooped)
                        s_latestRows[method] = row = new Row { Number = (row?.Number ?? 0) + 1 };
                    s_rowsOfThisFlow.Value = own.Add(method, row);
                }
                return row.Number == 1 ? method : $"{method} #{row.Number}";
            }
        }

        private sealed class Row
        {
            public int Number;
            public bool HasLooped;
        }
    }
}
